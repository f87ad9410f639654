#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "language/syntax/lexer.h"
#include "language/syntax/tree.h"

namespace trough {

/// The parser's place among the tokens. It notes what has been looked for there, so that an error can say what would
/// have fitted, and guess what was meant.
class Cursor {
 public:
  /// Counts the depth of the parser's recursion, and refuses a script that would overflow the stack.
  class Nesting {
   public:
    explicit Nesting(Cursor& cursor) : cursor_(cursor), outer_(cursor.depth_) { Deepen(); }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { cursor_.depth_ = outer_; }

    /// For a chain of operators, which makes a deep tree without recursion.
    void Deepen();

   private:
    Cursor& cursor_;
    size_t outer_;
  };

  explicit Cursor(std::vector<Token> tokens) : tokens_(std::move(tokens)) {}

  const Token& Peek(size_t ahead = 0) const { return tokens_[std::min(at_ + ahead, tokens_.size() - 1)]; }
  const Token& Take();

  /// Whether a token is this symbol, or this keyword in any letter case.
  bool Sees(std::string_view text, size_t ahead = 0) const;
  bool Sees(Token::Kind kind, size_t ahead = 0) const { return Peek(ahead).kind == kind; }

  /// Takes the symbol or keyword if it is next.
  bool Accept(std::string_view text);
  void Expect(std::string_view text);

  /// `what` describes it for an error, as in "an alias".
  syntax::Name Expect(Token::Kind kind, std::string_view what);

  /// One or more items with commas between them.
  template <typename Parse>
  auto List(Parse parse) {
    std::vector<decltype(parse())> items;
    do {
      items.push_back(parse());
    } while (Accept(","));
    return items;
  }

  const Token& last() const { return tokens_[at_ - 1]; }

  /// From `first` to the last token taken.
  Span Since(const Span& first) const { return first.Through(last().span); }

  /// Throws the ScriptError for the next token. `what` would have fitted; without it, those looked for are named.
  [[noreturn]] void Fail(std::string_view what = {}) const;

 private:
  std::string Hint() const;

  std::vector<Token> tokens_;
  size_t at_ = 0;
  size_t depth_ = 0;
  std::vector<std::string_view> sought_;  // Literals.
};

}  // namespace trough
