#pragma once

#include <functional>
#include <string>

#include "web/data/query.h"

namespace trough {

/// Appends the text that a cell is shown as. The cell is not null.
using CellFormat = std::function<void(const Value& cell, std::string& out)>;

/// As a literal of the query language has it, without the quotes.
CellFormat PlainFormat(DataType type);

/// By an ICU pattern such as "#,##0.00" or "yyyy-MM-dd", or for booleans "yes:no". Throws QueryError.
CellFormat PatternFormat(DataType type, std::string_view pattern);

}  // namespace trough
