#pragma once

#include "connectors/format.h"

namespace trough {

Loader ApacheLogLoader();

}  // namespace trough
