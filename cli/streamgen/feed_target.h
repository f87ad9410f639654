#pragma once

#include <memory>

#include "cli/streamgen/target.h"
#include "connectors/location.h"

namespace trough {

/// Serves the stream over HTTP to all who connect, behind Basic authentication if the location has credentials. The
/// fastest reader sets the pace, so a lone reader misses nothing; one that falls far behind it has its reply ended.
std::unique_ptr<Target> OpenFeedTarget(const Location& location);

}  // namespace trough
