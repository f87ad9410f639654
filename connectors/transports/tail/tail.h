#pragma once

#include "connectors/transport.h"

namespace trough {

/// tail:PATH. Follows the files of a path, glob or folder as they grow, appear and are rotated.
Transport TailInput();

}  // namespace trough
