#pragma once

#include "connectors/transport.h"
#include "connectors/transports/network.h"

namespace trough {

/// udp://HOST:PORT listens, on a thread of its own so that nothing else keeps it from the socket.
InputPlan BindUdpInput(const InputRequest& request, Network& network);

}  // namespace trough
