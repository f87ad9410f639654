#pragma once

#include "connectors/format.h"

namespace trough {

/// One JSON value a line: as a map, or with AS as the top-level keys of those names. Values keep their JSON types.
Loader HStreamJsonLoader();

}  // namespace trough
