#pragma once

#include "connectors/registry.h"

namespace trough {

/// Adds every loader and storer, and the transports that need no network: files and the standard streams.
void RegisterLocalConnectors(ConnectorRegistry& registry);

}  // namespace trough
