#pragma once

#include "connectors/format.h"

namespace trough {

// Piggybank's loaders that search each line for a pattern. Its groups are the fields, and a line without it is
// rejected.

Loader MyRegExLoader();
Loader CommonLogLoader();
Loader CombinedLogLoader();

}  // namespace trough
