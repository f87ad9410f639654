#pragma once

#include <string>
#include <vector>

#include "language/source.h"

namespace trough {

struct Token {
  enum class Kind : uint8_t {
    kWord,      // A keyword or a name, which may hold "::". No word is reserved.
    kPosition,  // $3; the text is its digits.
    kNumber,
    kString,   // The text is its value.
    kCommand,  // In back quotes.
    kSymbol,
    kEnd,
  };

  Kind kind = Kind::kEnd;
  std::string text;
  Span span;
};

/// The last token is of kind kEnd. Throws ScriptError.
std::vector<Token> Lex(const std::shared_ptr<const SourceText>& source);

}  // namespace trough
