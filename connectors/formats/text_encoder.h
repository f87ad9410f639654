#pragma once

#include <memory>

#include "connectors/format.h"

namespace trough {

// Rows as lines of text, with values in Pig's notation.

/// Fields between delimiters, as they are.
Storer PigStorageStorer();

/// Fields between delimiters, escaped so that a line is always one row and an empty line always ends a tick.
Storer HStreamStorer();

/// Each row as a tuple: (a,b).
std::shared_ptr<const Encoder> MakeDumpEncoder(const Type& schema, bool stream);

}  // namespace trough
