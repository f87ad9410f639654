#pragma once

#include <string_view>

#include "connectors/formats/byte_masks.h"
#include "engine/data/value.h"

namespace trough {

/// Whether a token, which has kPadding after it, is a number by JSON's grammar.
inline bool IsJsonNumber(std::string_view token) {
  const char* end = token.end();
  const char* digits = token.begin() + (token.front() == '-' ? 1 : 0);
  const char* next = SkipDigits(digits, end);
  if (next == digits || (next - digits > 1 && *digits == '0')) return false;
  if (next == end) return true;
  if (*next == '.') {
    digits = next + 1;
    next = SkipDigits(digits, end);
    if (next == digits) return false;
    if (next == end) return true;
  }
  if ((*next != 'e' && *next != 'E') || ++next == end) return false;
  if (*next == '+' || *next == '-') ++next;
  return next != end && SkipDigits(next, end) == end;
}

/// The value of a valid number: a long if it is written as an integer and fits, and else a double.
Value ParseJsonNumber(std::string_view token);

/// The offset of the first backslash that starts no escape of JSON's, or npos.
size_t FindBadEscape(std::string_view text);

/// What the text between the quotes of a valid string stands for: the text itself if it has no escapes. Half of a
/// surrogate pair, which a feed leaves when it shortens a post, becomes U+FFFD.
std::string_view UnescapeJson(std::string_view text, Arena& arena);

}  // namespace trough
