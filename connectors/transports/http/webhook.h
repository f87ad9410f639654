#pragma once

#include "connectors/transport.h"
#include "connectors/transports/network.h"

namespace trough {

/// http+post:// and https+post:// post the rows of each tick at which they have changed.
StorePlan BindWebhookOutput(const OutputRequest& request, Network& network);

}  // namespace trough
