#include "language/syntax/parse_external.h"

#include <fmt/core.h>

#include "engine/text/ascii.h"
#include "language/script_error.h"
#include "language/syntax/parse_expression.h"
#include "language/syntax/parse_relation.h"
#include "language/syntax/parse_schema.h"

namespace trough {
namespace {

using TokenKind = Token::Kind;

ExternalCommand ParseCommand(Cursor& cursor) {
  const syntax::Name command = cursor.Expect(TokenKind::kCommand, "a command in back quotes");
  if (Trim(command.span.text().substr(1, command.span.text().size() - 2)).empty()) {
    throw ScriptError(command.span, "this command is empty");
  }
  return {command.text};
}

/// `(stdin USING PigStreaming(','))` or the like. Gives the delimiter.
char ParsePipe(Cursor& cursor, std::string_view pipe) {
  cursor.Expect("(");
  if (cursor.Sees(TokenKind::kString)) {
    throw ScriptError(cursor.Peek().span, "a command's rows pass only through stdin and stdout",
                      fmt::format("write {} here, and give the command /dev/{} as its file", pipe, pipe));
  }
  cursor.Expect(pipe);
  const auto [call, span] = ParseUsing(cursor);
  cursor.Expect(")");
  const std::string name = call.name.substr(call.name.rfind('.') + 1);
  if (!name.empty() && name != "PigStreaming" && name != "PigStorage") {
    throw ScriptError(span, fmt::format("a command's rows cannot be in the format {}", name),
                      "use PigStreaming or PigStorage, with any delimiter");
  }
  if (call.arguments.empty() || call.arguments == std::vector<std::string>{"\\t"}) return '\t';
  if (call.arguments.size() > 1 || call.arguments[0].size() != 1) {
    throw ScriptError(span, name + " takes one argument here: a delimiter of a single byte");
  }
  return call.arguments[0][0];
}

std::vector<std::string> ParseFiles(Cursor& cursor) {
  cursor.Expect("(");
  std::vector<std::string> files;
  if (!cursor.Sees(")"))
    files = cursor.List([&] { return cursor.Expect(TokenKind::kString, "a file in quotes").text; });
  cursor.Expect(")");
  std::erase(files, "");
  return files;
}

bool IsPython(const std::string& engine) {
  return EqualsIgnoringCase(engine, "jython") || EqualsIgnoringCase(engine, "streaming_python") ||
         engine == "org.apache.pig.scripting.jython.JythonScriptEngine" ||
         engine == "org.apache.pig.scripting.streaming.python.PythonScriptEngine";
}

}  // namespace

syntax::StreamThrough ParseStream(Cursor& cursor) {
  syntax::StreamThrough stream{ParseInput(cursor)};
  cursor.Expect("THROUGH");
  if (cursor.Sees(TokenKind::kWord)) {
    stream.command = cursor.Expect(TokenKind::kWord, "a command");
  } else {
    stream.command = ParseCommand(cursor);
  }
  if (cursor.Accept("AS")) stream.schema = Type::Tuple(ParseAsClause(cursor));
  return stream;
}

syntax::DefineCommand ParseDefineCommand(Cursor& cursor) {
  syntax::DefineCommand define{cursor.Expect(TokenKind::kWord, "a name"), ParseCommand(cursor)};
  for (;;) {
    if (cursor.Accept("INPUT")) {
      define.command.input_delimiter = ParsePipe(cursor, "stdin");
    } else if (cursor.Accept("OUTPUT")) {
      define.command.output_delimiter = ParsePipe(cursor, "stdout");
    } else if (cursor.Accept("SHIP")) {
      std::ranges::move(ParseFiles(cursor), std::back_inserter(define.command.shipped));
    } else if (cursor.Accept("CACHE")) {
      ParseFiles(cursor);
    } else if (cursor.Sees("STDERR")) {
      throw ScriptError(cursor.Peek().span, "a command's standard error is always Trough's own",
                        "to keep it, end the command with 2>>FILE");
    } else {
      return define;
    }
  }
}

syntax::Register ParseRegister(Cursor& cursor) {
  const auto at_end = [&] { return cursor.Sees(";") || cursor.Sees(TokenKind::kEnd); };
  if (at_end()) cursor.Fail("a file");
  const Token first = cursor.Take();
  while (!at_end() && !cursor.Sees("USING")) cursor.Take();  // The path need not be in quotes.
  const Span span = cursor.Since(first.span);
  syntax::Register library{{first.kind == TokenKind::kString ? first.text : std::string(span.text()), span}};
  if (!cursor.Accept("USING")) {
    if (!library.file.text.ends_with(".py")) return library;
    throw ScriptError(span, "a Python file needs USING", "write REGISTER 'udfs.py' USING jython AS udfs");
  }
  const syntax::Name engine = ParseDottedName(cursor, "jython or streaming_python");
  if (!IsPython(engine.text)) {
    throw ScriptError(engine.span, fmt::format("UDFs in '{}' cannot be run", engine.text),
                      "write them in Python, USING jython or streaming_python, or STREAM rows THROUGH any program");
  }
  library.python = true;
  if (cursor.Accept("AS")) library.prefix = cursor.Expect(TokenKind::kWord, "a name for the file").text + ".";
  return library;
}

}  // namespace trough
