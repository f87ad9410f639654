#pragma once

#include <string>
#include <string_view>

namespace trough {

/// Whether the byte goes on with a character rather than starting one.
constexpr bool IsContinuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

/// Appends the character, or U+FFFD if `code` is none.
void AppendUtf8(char32_t code, std::string& out);

}  // namespace trough
