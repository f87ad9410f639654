#pragma once

#include "connectors/format.h"

namespace trough {

Loader SyslogLoader();

}  // namespace trough
