#pragma once

#include "connectors/transport.h"

namespace trough {

/// A path, a glob or a folder. Workers read the ranges of a large file side by side, if its format allows.
Transport FileInput();

/// stdin:
Transport StandardInput();

}  // namespace trough
