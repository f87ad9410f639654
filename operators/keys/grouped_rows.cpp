#include "operators/keys/grouped_rows.h"

namespace trough {

GroupedRows::GroupedRows(const Column& encoded_keys) : order(encoded_keys.size) {
  Arena arena;
  const std::span<const uint32_t> ids = keys.Intern(encoded_keys, arena);
  ranges.resize(keys.size());
  CountingSort(ids, ranges, order);
}

}  // namespace trough
