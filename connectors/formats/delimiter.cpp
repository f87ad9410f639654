#include "connectors/formats/delimiter.h"

#include <charconv>
#include <cstdint>
#include <string_view>

#include "engine/base/error.h"

namespace trough {

char ParseDelimiter(std::span<const std::string> arguments) {
  if (arguments.empty() || arguments.front() == "\\t") return '\t';
  const std::string_view text = arguments.front();
  if (text.size() == 1) return text.front();
  if (text == "\\n") return '\n';
  if (text.starts_with("\\x") || text.starts_with("\\u")) {
    uint8_t byte = 0;
    const auto [end, error] = std::from_chars(text.begin() + 2, text.end(), byte, 16);
    if (error == std::errc() && end == text.end()) return static_cast<char>(byte);
  }
  throw BindError("the delimiter must be a single byte",
                  R"(write ',', '\t' or '\u0001'; for a longer one, load whole lines with '\n' and use STRSPLIT)",
                  arguments.front());
}

}  // namespace trough
