#pragma once

#include "connectors/transport.h"
#include "connectors/transports/network.h"

namespace trough {

/// udp:// sends whole lines, as many to a datagram as fit.
StorePlan BindUdpOutput(const OutputRequest& request, Network& network);

}  // namespace trough
