#include "operators/functions/searcher.h"

#include "engine/text/ascii.h"

namespace trough {

std::optional<std::string> AsLiteral(std::optional<std::string_view> pattern) {
  if (!pattern || pattern->empty()) return std::nullopt;
  std::string literal;
  for (size_t i = 0; i < pattern->size(); ++i) {
    char c = (*pattern)[i];
    if (std::string_view("^$.|?*+()[]{}").find(c) != std::string_view::npos) return std::nullopt;
    if (c == '\\') {
      if (++i == pattern->size()) return std::nullopt;
      c = (*pattern)[i];
      if (const size_t control = std::string_view("nrt").find(c); control != std::string_view::npos)
        c = "\n\r\t"[control];
      if (IsWordCharacter(c)) return std::nullopt;
    }
    literal += c;
  }
  return literal;
}

}  // namespace trough
