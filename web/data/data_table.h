#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "engine/data/table.h"
#include "web/data/cell_format.h"
#include "web/data/query.h"

namespace trough {

/// The most memory for the rows of a result, and again for its text.
inline constexpr size_t kMostResultBytes = size_t{256} << 20;
QueryError ResultTooLarge();

struct DataColumn {
  std::string id;
  std::string label;
  DataType type;
  std::string pattern;  // Empty if the query gives none.
  CellFormat format;
  Column cells;
};

/// The result of a query.
struct DataTable {
  std::vector<DataColumn> columns;
  Row size = 0;
  bool truncated = false;  // By `limit`.
  std::shared_ptr<Arena> memory;
};

/// Runs the query on the calling thread. `checkpoint` is called between pieces of the work, and may end it by throwing.
/// Throws QueryError.
DataTable RunQuery(const Query& query, const Type& schema, const Table& rows, const std::function<void()>& checkpoint);

}  // namespace trough
