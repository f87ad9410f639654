#pragma once

#include <cstdint>
#include <stop_token>
#include <string_view>

#include "cli/streamgen/pacer.h"
#include "cli/streamgen/recording.h"

namespace trough {

/// Sends a file's records to a target, until the file, the pace's limits, the target or `stop` ends the stream, and
/// tells the user how it went. Throws BindError and RunError.
void Replay(const ReplaySettings& settings, const Pace& pace, std::string_view target, const std::stop_token& stop);

}  // namespace trough
