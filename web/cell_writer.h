#pragma once

#include <string>
#include <vector>

#include "engine/data/column.h"
#include "web/chart.h"

namespace trough {

/// Writes rows for the page: each a JSON array of plain values that JavaScript reads without loss.
class CellWriter {
 public:
  CellWriter(const Type& schema, std::vector<CellType> columns) : open_(schema.open()), columns_(std::move(columns)) {}

  /// Puts a comma between the rows.
  void AppendRows(const Chunk& rows, Arena& arena, std::string& out) const;

 private:
  bool open_;
  std::vector<CellType> columns_;
};

}  // namespace trough
