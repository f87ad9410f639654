#include "language/source.h"

#include <algorithm>

namespace trough {

void SourceText::Append(std::string_view replacement, size_t begin, size_t end) {
  if (replacement.empty()) return;
  pieces_.push_back(
      {text_.size(), begin, end, replacement == std::string_view(script_.text).substr(begin, end - begin)});
  text_ += replacement;
}

const SourceText::Piece& SourceText::PieceAt(size_t offset) const {
  return *std::prev(std::ranges::upper_bound(pieces_, offset, {}, &Piece::offset));
}

size_t SourceText::ScriptOffset(size_t offset, bool end) const {
  if (offset >= text_.size()) return pieces_.empty() ? 0 : pieces_.back().end;
  const Piece& piece = PieceAt(offset);
  if (piece.verbatim) return piece.begin + offset - piece.offset + (end ? 1 : 0);
  return end ? piece.end : piece.begin;
}

}  // namespace trough
