#include "connectors/transports/network.h"

#include <unistd.h>

#include <array>

#include <fmt/format.h>

#include "connectors/transports/net/io_thread.h"
#include "engine/base/error.h"
#include "engine/base/log.h"

namespace trough {

Network::Network(NetworkSettings settings) : settings_(std::move(settings)), token_(settings_.token) {}

Network::~Network() = default;

IoThread& Network::InputThread() { return Started(input_thread_); }

IoThread& Network::ServingThread() { return Started(serving_thread_); }

IoThread& Network::Started(std::unique_ptr<IoThread>& thread) {
  const std::lock_guard lock(mutex_);
  if (!thread) thread = std::make_unique<IoThread>();
  return *thread;
}

std::string Network::Token() {
  const std::lock_guard lock(mutex_);
  if (token_.empty()) {
    std::array<uint8_t, 16> random{};
    if (getentropy(random.data(), random.size()) != 0) throw RunError("the system gave no random bytes for a token");
    token_ = fmt::format("{:02x}", fmt::join(random, ""));
    LogInfo("HTTP is open beyond this machine, so each request needs the header Authorization: Bearer " + token_);
  }
  return token_;
}

void Network::Reserve(uint16_t port) {
  const std::lock_guard lock(mutex_);
  if (port != 0) reserved_.insert(port);
}

bool Network::IsReserved(uint16_t port) {
  const std::lock_guard lock(mutex_);
  return reserved_.contains(port);
}

}  // namespace trough
