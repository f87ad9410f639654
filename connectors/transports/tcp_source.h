#pragma once

#include "connectors/transport.h"
#include "connectors/transports/network.h"

namespace trough {

/// tcp://HOST:PORT listens, and reads any number of connections side by side.
InputPlan BindTcpInput(const InputRequest& request, Network& network);

}  // namespace trough
