#pragma once

#include <span>
#include <string>
#include <string_view>

#include "connectors/framer.h"
#include "engine/io/decoder.h"

namespace trough {

/// A decoder's way through one block: it finds the lines or frames, and keeps account of what becomes of each.
class RecordWalk {
 public:
  RecordWalk(const Block& block, std::string_view bytes, Arena& arena);

  /// The most rows that the block can give.
  size_t capacity() const { return records_.size(); }
  Row rows() const { return rows_; }

  /// Calls `decode(text, row)` for each record that is within kRecordLimit. It returns whether it has filled that row;
  /// if not, the record was blank or it has called Refuse, and the next record gets the same row.
  template <typename Decode>
  void ForEach(Decode decode) {
    for (const Record& record : records_) {
      current_ = &record;
      if (record.text.size() > kRecordLimit) [[unlikely]] {
        RefuseOverlong();
      } else if (decode(record.text, rows_)) {
        records_[rows_++] = record;
      }
    }
  }

  /// Rejects the record that is being decoded. `reason` is a literal.
  void Refuse(std::string_view reason, std::string detail);

  Decoded Finish(std::span<const Column> columns, const Column& time) &&;

 private:
  void RefuseOverlong();

  std::span<Record> records_;  // Those of the rows so far move to the front.
  Row rows_ = 0;
  const Record* current_ = nullptr;
  Decoded decoded_;
};

}  // namespace trough
