#pragma once

#include "connectors/format.h"

namespace trough {

/// NetFlow v5 and v9 and IPFIX, one row for each flow record.
Loader NetflowLoader();

}  // namespace trough
