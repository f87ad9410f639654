#pragma once

#include "connectors/transport.h"
#include "connectors/transports/network.h"

namespace trough {

/// tcp+connect:// sends every tick to a server, and connects again when it must.
StorePlan BindTcpClientOutput(const OutputRequest& request, Network& network);

}  // namespace trough
