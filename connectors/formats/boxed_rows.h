#pragma once

#include "engine/data/cast.h"

namespace trough {

/// Calls `visit(width, field_at)` for each row, whether or not its schema is `open`. `field_at(index)` gives a Value
/// that is valid during that call.
template <typename Visit>
void ForEachRow(const Chunk& rows, bool open, Arena& arena, Visit visit) {
  for (Row row = 0; row < rows.size; ++row) {
    const ArenaScope scope(arena);
    if (open) {
      const Value tuple = rows.columns.front().cells<Value>()[row];
      visit(tuple.items().size(), [&](size_t i) { return tuple.items()[i]; });
    } else {
      visit(rows.columns.size(), [&](size_t i) { return Box(rows.columns[i], row, arena); });
    }
  }
}

}  // namespace trough
