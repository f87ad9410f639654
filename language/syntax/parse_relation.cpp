#include "language/syntax/parse_relation.h"

#include "engine/text/number.h"
#include "language/script_error.h"
#include "language/syntax/parse_expression.h"
#include "language/syntax/parse_schema.h"

namespace trough {
namespace {

using namespace syntax;  // NOLINT(google-build-using-namespace)

Load ParseLoad(Cursor& cursor) {
  Load load{cursor.Expect(Token::Kind::kString, "a location in quotes"), ParseUsing(cursor)};
  if (cursor.Accept("AS")) load.schema = Type::Tuple(ParseAsClause(cursor));
  return load;
}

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

Foreach ParseForeach(Cursor& cursor) {
  Foreach foreach{ParseInput(cursor)};
  cursor.Expect("GENERATE");
  foreach
    .items = cursor.List([&] { return ParseGenerateItem(cursor); });
  return foreach;
}

Filter ParseFilter(Cursor& cursor) {
  Input input = ParseInput(cursor);
  cursor.Expect("BY");
  return {std::move(input), ParseExpression(cursor)};
}

/// Several keys stand in brackets.
std::vector<Expression> ParseKeys(Cursor& cursor) {
  Expression key = ParseListItem(cursor);
  if (key.form == Expression::Form::kTuple && !key.operands.empty()) return std::move(key.operands);
  return {std::move(key)};
}

Group ParseGroup(Cursor& cursor) {
  Group group{ParseInput(cursor)};
  if (cursor.Accept("ALL")) return group;
  cursor.Expect("BY");
  group.keys = ParseKeys(cursor);
  return group;
}

Order ParseOrder(Cursor& cursor) {
  Order order{ParseInput(cursor)};
  cursor.Expect("BY");
  order.keys =
      cursor.List([&] { return SortKey{ParseListItem(cursor), !cursor.Accept("ASC") && cursor.Accept("DESC")}; });
  return order;
}

int64_t ParseCount(Cursor& cursor, std::string_view what) {
  const Name number = cursor.Expect(Token::Kind::kNumber, what);
  const int64_t count = std::ranges::all_of(number.text, IsDigit) ? ParseNumber<int32_t>(number.text).value_or(0) : 0;
  if (count < 1) throw ScriptError(number.span, std::string(what) + " must be a whole number from 1 to 2147483647");
  return count;
}

/// WINDOW and PARALLEL, in either order. The latter means nothing here: every operator uses all threads.
void ParseTail(Cursor& cursor, Relation& relation, bool windowed) {
  for (;;) {
    const Span first = cursor.Peek().span;
    if (cursor.Accept("PARALLEL")) {
      ParseCount(cursor, "the number of tasks");
    } else if (windowed && !relation.window && cursor.Accept("WINDOW")) {
      relation.window = {ParseCount(cursor, "the number of batches"), cursor.Since(first)};
    } else {
      return;
    }
  }
}

}  // namespace

Relation ParseRelation(Cursor& cursor) {
  const Cursor::Nesting nesting(cursor);
  const Span first = cursor.Peek().span;
  Relation relation;
  bool windowed = false;
  const auto accept_windowed = [&](std::string_view keyword) { return windowed = cursor.Accept(keyword); };
  if (cursor.Accept("LOAD")) {
    relation.operation = ParseLoad(cursor);
  } else if (cursor.Accept("FOREACH")) {
    relation.operation = ParseForeach(cursor);
  } else if (cursor.Accept("FILTER")) {
    relation.operation = ParseFilter(cursor);
  } else if (cursor.Accept("LIMIT")) {
    relation.operation = Limit{ParseInput(cursor), ParseExpression(cursor)};
  } else if (accept_windowed("GROUP")) {
    relation.operation = ParseGroup(cursor);
  } else if (accept_windowed("DISTINCT")) {
    relation.operation = Distinct{ParseInput(cursor)};
  } else if (accept_windowed("ORDER")) {
    relation.operation = ParseOrder(cursor);
  } else {
    cursor.Fail("an operator, such as LOAD or FOREACH");
  }
  ParseTail(cursor, relation, windowed);
  relation.span = cursor.Since(first);
  return relation;
}

Input ParseInput(Cursor& cursor) {
  const Span first = cursor.Peek().span;
  if (!cursor.Accept("(")) return {cursor.Expect(Token::Kind::kWord, "an alias")};
  auto nested = std::make_shared<const Relation>(ParseRelation(cursor));
  cursor.Expect(")");
  return {{"", cursor.Since(first)}, std::move(nested)};
}

UsingClause ParseUsing(Cursor& cursor) {
  if (!cursor.Accept("USING")) return {};
  const Name name = ParseDottedName(cursor, "the name of a loader or storer");
  UsingClause clause{{name.text}, name.span};
  if (!cursor.Accept("(") || cursor.Accept(")")) return clause;
  clause.call.arguments =
      cursor.List([&] { return cursor.Expect(Token::Kind::kString, "an argument in quotes").text; });
  cursor.Expect(")");
  return clause;
}

}  // namespace trough
