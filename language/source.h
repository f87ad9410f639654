#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace trough {

struct Script {
  std::string name;
  std::string text;
};

/// The text that the lexer reads: a script after its parameters are put in. It remembers where each piece came from, so
/// that an error shows the line as the user wrote it, and never a parameter's value.
class SourceText {
 public:
  explicit SourceText(Script script) : script_(std::move(script)) {}

  const Script& script() const { return script_; }
  std::string_view text() const { return text_; }

  /// Appends what stands for the script's bytes from `begin` to `end`.
  void Append(std::string_view replacement, size_t begin, size_t end);

  /// Where in the script the byte at `offset` of the text came from: the start of it, or the end.
  size_t ScriptOffset(size_t offset, bool end) const;

  /// Whether that byte is the script's own, rather than part of a parameter's value.
  bool IsVerbatim(size_t offset) const { return PieceAt(offset).verbatim; }

 private:
  struct Piece {
    size_t offset;  // In the text.
    size_t begin;   // In the script.
    size_t end;
    bool verbatim;
  };

  const Piece& PieceAt(size_t offset) const;

  Script script_;
  std::string text_;
  std::vector<Piece> pieces_;
};

/// Some bytes of a SourceText.
struct Span {
  std::shared_ptr<const SourceText> source;
  size_t begin = 0;
  size_t end = 0;

  std::string_view text() const { return source->text().substr(begin, end - begin); }
  Span Through(const Span& last) const { return {source, begin, last.source == source ? last.end : end}; }
};

}  // namespace trough
