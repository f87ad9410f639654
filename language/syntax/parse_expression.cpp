#include "language/syntax/parse_expression.h"

#include <array>

#include "engine/text/ascii.h"
#include "language/syntax/parse_schema.h"

namespace trough {
namespace {

using syntax::Expression;
using Form = Expression::Form;
using TokenKind = Token::Kind;

/// Recursive descent, from the loosest operator to the tightest.
class ExpressionParser {
 public:
  explicit ExpressionParser(Cursor& cursor) : cursor_(cursor) {}

  Expression Conditional() {
    const Cursor::Nesting nesting(cursor_);
    Expression condition = Chain(std::array{"OR"}, &ExpressionParser::Conjunction);
    if (!cursor_.Accept("?")) return condition;
    Expression yes = Conditional();
    cursor_.Expect(":");
    return Operator("?", std::move(condition), std::move(yes), Conditional());
  }

  Expression ListItem() {
    const Span first = cursor_.Peek().span;
    const Expression open{Form::kStar, first};
    if (cursor_.Accept("*")) return open;
    Expression from = cursor_.Sees("..") ? open : Conditional();
    if (!cursor_.Accept("..")) return from;
    constexpr std::array kFollowers = {"AS", "ASC", "DESC", "PARALLEL", "WINDOW", "USING", "DENSE"};
    const bool follower = std::ranges::any_of(kFollowers, [&](const char* word) { return cursor_.Sees(word); });
    Expression to =
        cursor_.Sees(TokenKind::kPosition) || (cursor_.Sees(TokenKind::kWord) && !follower) ? Field() : open;
    return {Form::kRange, cursor_.Since(first), "", {std::move(from), std::move(to)}};
  }

 private:
  template <typename... Rest>
  Expression Operator(std::string_view name, Expression first, Rest... rest) {
    Expression applied{Form::kOperator, cursor_.Since(first.span), std::string(name)};
    applied.operands.push_back(std::move(first));
    (applied.operands.push_back(std::move(rest)), ...);
    return applied;
  }

  /// Operands with any of these left-associative operators between them.
  Expression Chain(std::span<const char* const> operators, Expression (ExpressionParser::*operand)()) {
    Cursor::Nesting nesting(cursor_);
    for (Expression left = (this->*operand)();; nesting.Deepen()) {
      const auto found = std::ranges::find_if(operators, [&](const char* name) { return cursor_.Accept(name); });
      if (found == operators.end()) return left;
      Expression right = (this->*operand)();
      left = Operator(*found, std::move(left), std::move(right));
    }
  }

  Expression Conjunction() { return Chain(std::array{"AND"}, &ExpressionParser::Negation); }
  Expression Sum() { return Chain(std::array{"+", "-"}, &ExpressionParser::Product); }
  Expression Product() { return Chain(std::array{"*", "/", "%"}, &ExpressionParser::Unary); }

  Expression Negation() {
    const Cursor::Nesting nesting(cursor_);
    return cursor_.Accept("NOT") ? Operator("NOT", Negation()) : Comparison();
  }

  Expression Comparison() {
    Expression left = Sum();
    constexpr std::array<std::pair<const char*, const char*>, 7> kSpellings = {
        {{"==", "eq"}, {"!=", "neq"}, {"<", "lt"}, {"<=", "lte"}, {">", "gt"}, {">=", "gte"}, {"MATCHES", "MATCHES"}}};
    for (const auto& [symbol, word] : kSpellings) {
      if (cursor_.Sees(word) ? cursor_.Accept(word) : cursor_.Accept(symbol)) {
        Expression right = Sum();
        return Operator(symbol, std::move(left), std::move(right));
      }
    }
    if (cursor_.Accept("IS")) {
      const bool negated = cursor_.Accept("NOT");
      cursor_.Expect("NULL");
      Expression test = Operator("IS NULL", std::move(left));
      return negated ? Operator("NOT", std::move(test)) : test;
    }
    const bool negated = cursor_.Sees("IN", 1) && cursor_.Accept("NOT");
    if (!cursor_.Accept("IN")) return left;
    cursor_.Expect("(");
    std::vector<Expression> operands = Items(")");
    Expression test = Operator("IN", std::move(left));
    std::ranges::move(operands, std::back_inserter(test.operands));
    return negated ? Operator("NOT", std::move(test)) : test;
  }

  Expression Unary() {
    const Cursor::Nesting nesting(cursor_);
    const Span first = cursor_.Peek().span;
    if (cursor_.Sees("-") && cursor_.Sees(TokenKind::kNumber, 1)) {
      cursor_.Take();
      const std::string digits = cursor_.Take().text;
      return {Form::kNumber, cursor_.Since(first), "-" + digits};
    }
    if (cursor_.Accept("-")) return Operator("NEGATE", Unary());
    if (!AtCast()) return Postfix();
    cursor_.Take();
    const Type type = ParseType(cursor_);
    cursor_.Expect(")");
    Expression operand = Unary();
    return {Form::kCast, cursor_.Since(first), "", {std::move(operand)}, type};
  }

  /// A word in brackets before an operand can only be a type, even if misspelt.
  bool AtCast() const {
    if (!cursor_.Sees("(") || !cursor_.Sees(TokenKind::kWord, 1)) return false;
    if (IsTypeName(cursor_.Peek(1).text)) {
      return cursor_.Sees(")", 2) || cursor_.Sees("(", 2) || cursor_.Sees("{", 2) || cursor_.Sees("[", 2);
    }
    return cursor_.Sees(")", 2) && (cursor_.Sees(TokenKind::kPosition, 3) || cursor_.Sees("(", 3) ||
                                    (cursor_.Sees(TokenKind::kWord, 3) && ResemblesTypeName(cursor_.Peek(1).text) &&
                                     cursor_.Peek(3).span.begin == cursor_.Peek(2).span.end));
  }

  Expression Postfix() {
    Cursor::Nesting nesting(cursor_);
    for (Expression value = Primary();; nesting.Deepen()) {
      if (cursor_.Accept("#")) {
        Expression key = Primary();
        value = Operator("#", std::move(value), std::move(key));
      } else if (cursor_.Accept(".")) {
        const bool several = cursor_.Accept("(");
        std::vector<Expression> operands = several ? Items(")") : std::vector{Field()};
        const Span span = cursor_.Since(value.span);
        operands.insert(operands.begin(), std::move(value));
        value = {Form::kMember, span, "", std::move(operands)};
      } else {
        return value;
      }
    }
  }

  Expression Field() {
    const bool position = cursor_.Sees(TokenKind::kPosition);
    const syntax::Name name = cursor_.Expect(position ? TokenKind::kPosition : TokenKind::kWord, "a field");
    return {position ? Form::kPosition : Form::kName, name.span, name.text};
  }

  /// Up to and including the closing bracket.
  std::vector<Expression> Items(std::string_view closing) {
    if (cursor_.Accept(closing)) return {};
    std::vector<Expression> items = cursor_.List([&] { return ListItem(); });
    cursor_.Expect(closing);
    return items;
  }

  Expression Primary() {
    const Span first = cursor_.Peek().span;
    const auto collection = [&](Form form, std::vector<Expression> items) {
      return Expression{form, cursor_.Since(first), "", std::move(items)};
    };
    if (cursor_.Sees(TokenKind::kNumber)) return {Form::kNumber, first, cursor_.Take().text};
    if (cursor_.Sees(TokenKind::kString)) return {Form::kString, first, cursor_.Take().text};
    for (const char* word : {"null", "true", "false"}) {
      if (cursor_.Accept(word)) return {Form::kWord, first, word};
    }
    if (cursor_.Accept("CASE")) return Case(first);
    if (cursor_.Accept("{")) return collection(Form::kBag, Items("}"));
    if (cursor_.Accept("[")) return collection(Form::kMap, MapEntries());
    if (cursor_.Accept("(")) {
      std::vector<Expression> items = Items(")");
      const bool single = items.size() == 1 && items[0].form != Form::kStar && items[0].form != Form::kRange;
      if (!single) return collection(Form::kTuple, std::move(items));
      if (items[0].form == Form::kOperator) items[0].span = cursor_.Since(first);
      return std::move(items[0]);
    }
    if (AtCall()) {
      const syntax::Name name = ParseDottedName(cursor_, "a function");
      cursor_.Take();
      return {Form::kCall, name.span, name.text, Items(")")};
    }
    if (!cursor_.Sees(TokenKind::kWord) && !cursor_.Sees(TokenKind::kPosition)) cursor_.Fail("an expression");
    return Field();
  }

  bool AtCall() const {
    size_t ahead = 0;
    while (cursor_.Sees(TokenKind::kWord, ahead) && cursor_.Sees(".", ahead + 1)) ahead += 2;
    return cursor_.Sees(TokenKind::kWord, ahead) && cursor_.Sees("(", ahead + 1);
  }

  /// Either `'key'#value, ...` or `key, value, ...`.
  std::vector<Expression> MapEntries() {
    if (!cursor_.Sees(TokenKind::kString) || !cursor_.Sees("#", 1)) return Items("]");
    std::vector<Expression> entries;
    do {
      entries.push_back(Primary());
      cursor_.Expect("#");
      entries.push_back(Conditional());
    } while (cursor_.Accept(","));
    cursor_.Expect("]");
    return entries;
  }

  /// CASE is a chain of binconds, as in Pig.
  Expression Case(const Span& first) {
    Cursor::Nesting nesting(cursor_);
    const std::optional<Expression> subject = cursor_.Sees("WHEN") ? std::nullopt : std::optional(Conditional());
    std::vector<std::pair<Expression, Expression>> branches;
    cursor_.Expect("WHEN");
    do {
      nesting.Deepen();
      Expression test = Conditional();
      if (subject) test = Operator("==", *subject, std::move(test));
      cursor_.Expect("THEN");
      branches.emplace_back(std::move(test), Conditional());
    } while (cursor_.Accept("WHEN"));
    Expression result = cursor_.Accept("ELSE") ? Conditional() : Expression{Form::kWord, first, "null"};
    cursor_.Expect("END");
    for (; !branches.empty(); branches.pop_back()) {
      result = Operator("?", std::move(branches.back().first), std::move(branches.back().second), std::move(result));
      result.span = cursor_.Since(first);
    }
    return result;
  }

  Cursor& cursor_;
};

}  // namespace

Expression ParseExpression(Cursor& cursor) { return ExpressionParser(cursor).Conditional(); }
Expression ParseListItem(Cursor& cursor) { return ExpressionParser(cursor).ListItem(); }

syntax::Name ParseDottedName(Cursor& cursor, std::string_view what) {
  syntax::Name name = cursor.Expect(TokenKind::kWord, what);
  while (cursor.Accept(".")) name.text += "." + cursor.Expect(TokenKind::kWord, what).text;
  return {name.text, cursor.Since(name.span)};
}

}  // namespace trough
