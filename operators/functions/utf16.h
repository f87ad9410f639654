#pragma once

#include <cstddef>
#include <string_view>

#include "engine/text/ascii.h"
#include "engine/text/utf8.h"

namespace trough {

// Text is held as UTF-8, but Pig's lengths and positions count Java's UTF-16 units, of which an emoji has two.

/// The units of the character that starts with this byte; 0 if none does.
constexpr size_t Utf16Units(char byte) {
  return (IsContinuation(byte) ? 0 : 1) + (static_cast<unsigned char>(byte) >= 0xF0 ? 1 : 0);
}

constexpr size_t Utf16Length(std::string_view text) {
  if (IsAscii(text)) return text.size();
  size_t units = 0;
  for (const char byte : text) units += Utf16Units(byte);
  return units;
}

/// The first character that starts at or after a position, or else the end of the text.
struct Utf16Place {
  size_t byte = 0;
  size_t unit = 0;  // Above the position if that is within a character, and below it if the text is too short.
};

constexpr Utf16Place SeekUtf16(std::string_view text, size_t position) {
  const size_t plain = std::min(position, text.size());
  Utf16Place place = IsAscii(text.substr(0, plain)) ? Utf16Place{plain, plain} : Utf16Place{};
  while (place.byte < text.size() && (place.unit < position || (place.byte > 0 && IsContinuation(text[place.byte])))) {
    place.unit += Utf16Units(text[place.byte++]);
  }
  return place;
}

}  // namespace trough
