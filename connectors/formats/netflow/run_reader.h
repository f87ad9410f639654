#pragma once

#include "connectors/formats/netflow/flow_block.h"
#include "engine/data/column.h"

namespace trough::netflow {

/// A run whose records have been found, so that any value of any of them is at hand. It points into a block and an
/// arena.
class RunReader {
 public:
  RunReader(const Run& run, std::string_view block, Row first_row, Arena& arena)
      : run_(&run), bytes_(block.substr(run.begin, run.size)), first_row_(first_row) {
    if (!layout().variable()) return;
    const size_t width = layout().fields().size();
    cells_ = arena.Allocate<std::string_view>(run.count * width).data();
    const std::span<std::string_view> texts = arena.Allocate<std::string_view>(run.count);
    std::string_view rest = bytes_;
    for (Row i = 0; i < run.count; ++i) {
      texts[i] = rest.substr(0, layout().Measure(rest, cells_ + i * width));
      rest.remove_prefix(texts[i].size());
    }
    texts_ = texts.data();
  }

  const Run& run() const { return *run_; }
  const Template& layout() const { return *run_->layout; }

  /// Calls `visit(row, record)` for each record, with its row in the block.
  template <typename Visit>
  void ForEach(Visit visit) const {
    const Template& shape = layout();
    const Row end = first_row_ + run_->count;
    const size_t stride = shape.shortest_record();
    if (cells_ == nullptr) {
      const char* start = bytes_.data();
      for (Row row = first_row_; row < end; ++row, start += stride) visit(row, RecordView(shape, start, nullptr));
      return;
    }
    for (Row row = first_row_; row < end; ++row) {
      visit(row, RecordView(shape, nullptr, cells_ + (row - first_row_) * shape.fields().size()));
    }
  }

  /// All the bytes of the record in one of its rows.
  std::string_view Text(Row row) const {
    const size_t stride = layout().shortest_record();
    const size_t index = row - first_row_;
    return texts_ == nullptr ? std::string_view(bytes_.data() + index * stride, stride) : texts_[index];
  }

 private:
  const Run* run_;
  std::string_view bytes_;
  Row first_row_;
  std::string_view* cells_ = nullptr;  // These two only if lengths vary.
  const std::string_view* texts_ = nullptr;
};

}  // namespace trough::netflow
