#pragma once

#include "cli/streamgen/pacer.h"
#include "connectors/transport.h"

namespace trough {

/// The location `streamgen:KIND`: a live source that is generated inside the process.
Transport MakeGeneratedTransport(const Pace& pace, uint64_t seed);

}  // namespace trough
