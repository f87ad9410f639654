#include "operators/keys/grouped_rows.h"

#include <utility>

namespace trough {

GroupedRows::GroupedRows(const Column& encoded_keys) : order(encoded_keys.size) {
  Arena arena;
  const std::span<const uint32_t> ids = keys.Intern(encoded_keys, arena);
  ranges.resize(keys.size());
  for (const uint32_t id : ids) ++ranges[id].size;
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

}  // namespace trough
