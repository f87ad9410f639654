#pragma once

#include <utility>
#include <vector>

#include "operators/keys/key_table.h"

namespace trough {

/// Lists the rows in `order` by id, stably. `ranges`, which start empty, get the run of each id there.
template <typename Id>
void CountingSort(std::span<const Id> ids, std::span<Range> ranges, std::span<Row> order) {
  for (const Id id : ids) ++ranges[id].size;
  Row begin = 0;
  for (Range& range : ranges) {
    range.begin = begin;
    begin += std::exchange(range.size, 0);
  }
  for (Row row = 0; row < ids.size(); ++row) {
    Range& range = ranges[ids[row]];
    order[range.begin + range.size++] = row;
  }
}

/// The rows of each distinct key, in their order.
struct GroupedRows {
  explicit GroupedRows(const Column& encoded_keys);

  std::span<const Row> Of(uint32_t id) const { return std::span(order).subspan(ranges[id].begin, ranges[id].size); }

  KeyTable keys;
  std::vector<Range> ranges;  // By id, in `order`.
  std::vector<Row> order;
};

}  // namespace trough
