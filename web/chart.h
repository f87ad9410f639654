#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/data/type.h"

namespace trough {

/// What the page is told that a column holds.
enum class CellType : uint8_t { kString, kNumber, kBoolean, kDateTime, kOther };

/// How a browser shows one served relation.
struct Chart {
  std::string type = "Table";
  std::string width;  // Empty if the script gives none.
  std::string height;
  std::string options = "{}";         // For the page, as strict JSON.
  std::string server_options = "{}";  // The rest of them, which no reader sees.
  size_t history = 0;                 // In ticks.
  std::vector<CellType> columns;      // An untyped field has the type that the chart needs in its place.
};

/// Reads the arguments of VisStream, and checks the schema against them. Throws BindError.
Chart ReadChart(std::vector<std::string> arguments, const Type& schema);

/// What every other storer shows.
Chart PlainTable(const Type& schema);

}  // namespace trough
