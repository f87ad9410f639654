#pragma once

#include <memory>
#include <string>

#include "cli/streamgen/target.h"

namespace trough {

/// Sends each message as a datagram, whether or not anyone listens.
std::unique_ptr<Target> OpenUdpTarget(const std::string& host, uint16_t port);

/// Connects, and sends the messages end to end.
std::unique_ptr<Target> OpenTcpTarget(const std::string& host, uint16_t port);

}  // namespace trough
