#include "language/syntax/parse_foreach.h"

#include "language/syntax/parse_expression.h"
#include "language/syntax/parse_relation.h"
#include "language/syntax/parse_schema.h"

namespace trough {
namespace {

using syntax::GenerateItem;
using syntax::Nested;

GenerateItem ParseGenerateItem(Cursor& cursor) {
  const bool flatten = cursor.Sees("(", 1) && cursor.Accept("FLATTEN");
  if (flatten) cursor.Take();
  GenerateItem item{ParseListItem(cursor), flatten};
  if (flatten) cursor.Expect(")");
  if (cursor.Accept("AS")) {
    const Span first = cursor.Peek().span;
    item.as = ParseAsClause(cursor);
    item.as_span = cursor.Since(first);
  }
  return item;
}

std::vector<GenerateItem> ParseGenerate(Cursor& cursor) {
  cursor.Expect("GENERATE");
  return cursor.List([&] { return ParseGenerateItem(cursor); });
}

Nested ParseNested(Cursor& cursor) {
  Nested nested{cursor.Expect(Token::Kind::kWord, "an alias")};
  cursor.Expect("=");
  const auto operand = [&] { nested.operands.push_back(ParseExpression(cursor)); };
  const auto begins = [&](std::string_view keyword, Nested::Form form) {
    if (!cursor.Accept(keyword)) return false;
    nested.form = form;
    operand();
    return true;
  };
  if (begins("FILTER", Nested::Form::kFilter)) {
    cursor.Expect("BY");
    operand();
  } else if (begins("ORDER", Nested::Form::kOrder)) {
    cursor.Expect("BY");
    nested.keys = ParseSortKeys(cursor);
  } else if (begins("FOREACH", Nested::Form::kForeach)) {
    nested.items = ParseGenerate(cursor);
  } else if (begins("CROSS", Nested::Form::kCross)) {
    while (cursor.Accept(",")) operand();
  } else if (begins("LIMIT", Nested::Form::kLimit) || !begins("DISTINCT", Nested::Form::kDistinct)) {
    operand();
  }
  cursor.Expect(";");
  return nested;
}

}  // namespace

syntax::Foreach ParseForeach(Cursor& cursor) {
  syntax::Foreach foreach{ParseInput(cursor)};
  const bool block = cursor.Accept("{");
  while (block && cursor.Sees("=", 1))
    foreach
      .block.push_back(ParseNested(cursor));
  foreach
    .items = ParseGenerate(cursor);
  if (block) {
    cursor.Accept(";");
    cursor.Expect("}");
  }
  return foreach;
}

std::vector<syntax::SortKey> ParseSortKeys(Cursor& cursor) {
  return cursor.List(
      [&] { return syntax::SortKey{ParseListItem(cursor), !cursor.Accept("ASC") && cursor.Accept("DESC")}; });
}

}  // namespace trough
