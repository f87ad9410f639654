#include "cli/shell/statement_end.h"

#include "engine/text/ascii.h"
#include "engine/text/regex.h"

namespace trough {

size_t FirstStatementSize(std::string_view lines) {
  // What needs no semicolon: blanks, a comment, a directive, and a short command such as DUMP or quit.
  static const Regex kLine(R"re((?xi) \A (?: \s+ | --.*\n | /\*(?s:.*?)\*/ | %.*\n
      | (?: quit | exit | help | (?:dump|describe|explain|illustrate) [ \t]+ [\w@]+ ) [ \t\r]* \n
      | (?: fs | sh | ls | cat | cd | pwd | rmf? ) \b (?! \s* [=,(] | \s+ \z ) .*\n | (?:ls|pwd) \s*\n ))re");
  // A quote or a comment that is still open is matched to the end.
  static const Regex kPiece(R"re((?xs) '(?:\\.|[^'\\])*+'? | `[^`]*`? | --[^\n]* | /\*.*?(?:\*/|\z) | [;{}] )re");
  if (RegexMatch line(kLine); line.Find(lines)) return line.end();

  int depth = 0;
  bool block = false;  // The braces hold statements, and are no bag.
  RegexMatch piece(kPiece);
  for (size_t at = 0; piece.Find(lines, at); at = piece.end()) {
    const std::string_view text = *piece.Group(0);
    if (text == "{") ++depth;
    if (text == ";" && depth <= 0) return piece.end();
    block |= text == ";";
    if (text == "}" && --depth == 0 && block && Trim(lines.substr(piece.end())).empty()) return piece.end();
  }
  return 0;
}

}  // namespace trough
