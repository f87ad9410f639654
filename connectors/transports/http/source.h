#pragma once

#include "connectors/transport.h"
#include "connectors/transports/network.h"

namespace trough {

struct ClientSettings;

/// The options that HTTP and WebSocket clients have in common, with their defaults.
ClientSettings ReadFeedSettings(const InputRequest& request, bool live);

/// http:// and https:// read the body of a GET: bytes that may never end, Server-Sent Events, or one batch for each
/// poll.
InputPlan BindHttpInput(const InputRequest& request, Network& network);

}  // namespace trough
