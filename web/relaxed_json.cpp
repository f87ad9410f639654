#include "web/relaxed_json.h"

#include <algorithm>

#include <fmt/core.h>

#include "engine/base/error.h"
#include "engine/text/ascii.h"

namespace trough {
namespace {

constexpr int kDeepest = 32;

bool IsBare(char c) { return IsWordCharacter(c) || c == '$' || c == '.' || c == '-' || c == '+'; }

// Each of these appends the token that `text` starts with, and returns its length.

size_t AppendString(std::string_view text, std::string& out) {
  out += '"';
  for (size_t i = 1; i < text.size(); ++i) {
    if (text[i] == text.front()) {
      out += '"';
      return i + 1;
    }
    if (text[i] == '\\' && i + 1 < text.size()) {
      if (text[++i] != '\'') out += '\\';
      out += text[i];
    } else if (text[i] == '"' || IsBlank(text[i])) {
      out += fmt::format("\\u{:04x}", static_cast<int>(text[i]));
    } else {
      out += text[i];
    }
  }
  return text.size();
}

size_t AppendBare(std::string_view text, std::string& out) {
  const std::string_view word(text.begin(), std::ranges::find_if_not(text, IsBare));
  if (Trim(text.substr(word.size())).starts_with(':')) {
    out += fmt::format("\"{}\"", word);
  } else if (word.starts_with('.') || word.starts_with("-.")) {
    out += std::string(word).insert(word.find('.'), "0");
  } else {
    out += word;
  }
  return word.size();
}

}  // namespace

std::string ToStrictJson(std::string_view text) {
  std::string out;
  int depth = 0;
  for (text = Trim(text); !text.empty(); text = Trim(text)) {
    const char next = text.front();
    if (next == '"' || next == '\'') {
      text.remove_prefix(AppendString(text, out));
    } else if (IsBare(next)) {
      text.remove_prefix(AppendBare(text, out));
      out += ' ';
    } else {
      if (next == '{' || next == '[') ++depth;
      if (depth > kDeepest) throw BindError(fmt::format("the options are nested more than {} deep", kDeepest));
      if (next == '}' || next == ']') {
        --depth;
        if (out.ends_with(',')) out.pop_back();
      }
      out += next;
      text.remove_prefix(1);
    }
  }
  return out;
}

}  // namespace trough
