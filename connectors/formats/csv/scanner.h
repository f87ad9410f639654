#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace trough {

/// Finds where the records of CSV text end, as the text grows, in time that is linear in its size.
///
/// A quote that is never properly closed would swallow the lines after it. Once that is certain, each of those lines is
/// made a record by itself, so that only the one with the quote is lost.
class CsvScanner {
 public:
  CsvScanner(char delimiter, bool multiline) : delimiter_(delimiter), multiline_(multiline) {}

  /// `text` starts with what the last call was given, and has kPadding after it.
  void Scan(std::string_view text);

  /// Stops waiting for a closing quote. What is unfinished afterwards is at most one line.
  void GiveUpQuote(std::string_view text);

  /// The size of the whole records.
  size_t whole() const { return ends_.empty() ? 0 : ends_.back(); }

  /// Where each of them ends, after its LF. The caller takes them off the front of its text.
  std::vector<uint32_t> TakeEnds();

 private:
  enum class State : uint8_t { kFieldStart, kPlain, kQuoted, kAfterQuote, kClosed, kBroken };

  void PassRegularRecords(std::string_view text);
  void ScanOneRecord(std::string_view text);
  State StateAfter(char c) const;
  bool SplitLines(std::string_view text);

  char delimiter_;
  bool multiline_;
  std::vector<uint32_t> ends_;
  size_t next_ = 0;  // How far the unfinished record has been scanned.
  State state_ = State::kFieldStart;
};

}  // namespace trough
