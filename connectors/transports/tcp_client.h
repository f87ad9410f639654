#pragma once

#include "connectors/transport.h"
#include "connectors/transports/network.h"

namespace trough {

/// tcp+connect://HOST:PORT connects, and reads what the server sends.
InputPlan BindTcpClientInput(const InputRequest& request, Network& network);

}  // namespace trough
