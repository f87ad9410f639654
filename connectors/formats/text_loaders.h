#pragma once

#include "connectors/format.h"

namespace trough {

/// The field of delimited text that the option timeField gives by name or as "$2". Throws BindError.
size_t FindTimeField(const std::string& name, const Type& schema);

/// Lines cut at a delimiter. An empty field is null, and so a blank line is a row of nulls.
Loader PigStorageLoader();

/// Whole lines. A blank one is an empty string.
Loader TextLoader();

/// As PigStorage, but a blank line is no record. Its second argument is a batch rule, 'BYTES:MILLISECONDS'.
Loader HStreamLoader();

}  // namespace trough
