#pragma once

#include "connectors/format.h"

namespace trough {

inline constexpr std::string_view kPigJsonLoaderName = "JsonLoader";

/// One JSON object a line, with the schema as its argument or in AS. A line that is no object is a row of nulls.
/// `parse_schema` reads a list of fields as AS has it, and throws BindError.
Loader PigJsonLoader(std::function<Type(const std::string&)> parse_schema);

/// One JSON object a line, in which the values of maps are text. A folder also gets a schema file.
Storer JsonStorage();

}  // namespace trough
