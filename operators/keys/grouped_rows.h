#pragma once

#include <vector>

#include "operators/keys/key_table.h"

namespace trough {

/// The rows of each distinct key, in their order: a counting sort by the keys' ids.
struct GroupedRows {
  explicit GroupedRows(const Column& encoded_keys);

  std::span<const Row> Of(uint32_t id) const { return std::span(order).subspan(ranges[id].begin, ranges[id].size); }

  KeyTable keys;
  std::vector<Range> ranges;  // By id, in `order`.
  std::vector<Row> order;
};

}  // namespace trough
