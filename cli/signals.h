#pragma once

#include <stop_token>

namespace trough {

/// Makes SIGINT and SIGTERM a request to stop; a second one ends the process at once. Call this once, before any other
/// thread starts, since each thread inherits which signals it leaves alone.
std::stop_token StopOnSignal();

/// Blocks until a stop has been requested.
void WaitForStop(const std::stop_token& stop);

}  // namespace trough
