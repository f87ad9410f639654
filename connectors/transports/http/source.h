#pragma once

#include "connectors/transport.h"
#include "connectors/transports/network.h"

namespace trough {

/// http:// and https:// read the body of a GET, which may never end.
InputPlan BindHttpInput(const InputRequest& request, Network& network);

}  // namespace trough
