#pragma once

#include "connectors/transport.h"
#include "connectors/transports/network.h"

namespace trough {

/// ws:// and wss:// read one record from each message, and resume from a cursor that the messages carry.
InputPlan BindWebSocketInput(const InputRequest& request, Network& network);

}  // namespace trough
