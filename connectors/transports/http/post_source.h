#pragma once

#include "connectors/transport.h"
#include "connectors/transports/network.h"

namespace trough {

/// http+listen:// takes the bodies of POST requests, each whole or not at all.
InputPlan BindPostInput(const InputRequest& request, Network& network);

}  // namespace trough
