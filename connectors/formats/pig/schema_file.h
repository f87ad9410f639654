#pragma once

#include <optional>
#include <string>

#include "engine/data/type.h"

namespace trough {

/// Where Pig keeps the schema of a folder of part files, as JSON.
inline constexpr std::string_view kSchemaFileName = ".pig_schema";

std::string WriteSchemaFile(const Type& schema);

/// The fields of the files at `path`, as AS would list them. No value if no schema file lies beside the first of them.
/// Throws BindError if it is damaged.
std::optional<std::string> ReadSchemaFile(const std::string& path);

}  // namespace trough
