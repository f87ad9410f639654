#include "language/syntax/parser.h"

#include "language/syntax/parse_relation.h"

namespace trough {
namespace {

using namespace syntax;  // NOLINT(google-build-using-namespace)

Statement ParseStatement(Cursor& cursor) {
  const Span first = cursor.Peek().span;
  if (cursor.Sees(Token::Kind::kWord) && cursor.Sees("=", 1)) {
    const Name alias = cursor.Expect(Token::Kind::kWord, "an alias");
    cursor.Take();
    return Assignment{alias, ParseRelation(cursor)};
  }
  if (cursor.Accept("DUMP")) return Dump{ParseInput(cursor)};
  if (cursor.Accept("DESCRIBE")) return Describe{ParseInput(cursor)};
  if (!cursor.Accept("STORE")) cursor.Fail("a statement, such as 'alias = ...' or STORE");
  Store store{ParseInput(cursor)};
  cursor.Expect("INTO");
  store.location = cursor.Expect(Token::Kind::kString, "a location in quotes");
  store.storer = ParseUsing(cursor);
  store.span = cursor.Since(first);
  return store;
}

}  // namespace

std::vector<Statement> Parse(const Script& script, Parameters parameters) {
  Cursor cursor(Lex(Preprocess(script, parameters)));
  std::vector<Statement> statements;
  while (!cursor.Sees(Token::Kind::kEnd)) {
    if (cursor.Sees(";")) {
      cursor.Take();
      continue;
    }
    statements.push_back(ParseStatement(cursor));
    if (!cursor.Sees(Token::Kind::kEnd)) cursor.Expect(";");
  }
  return statements;
}

}  // namespace trough
