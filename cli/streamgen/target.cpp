#include "cli/streamgen/target.h"

#include <fmt/core.h>

#include "cli/print.h"
#include "cli/streamgen/feed_target.h"
#include "cli/streamgen/socket_targets.h"
#include "connectors/location.h"
#include "connectors/transports/binding.h"
#include "engine/base/error.h"

namespace trough {
namespace {

constexpr uint16_t kDefaultUdpPort = 10000;
constexpr const char* kTargetsHint =
    "a target is stdout:, HOST, udp://HOST:PORT, tcp://HOST:PORT or http://HOST:PORT/PATH";

class StandardOutputTarget final : public Target {
 public:
  bool Send(const Messages& messages) override { return Print(messages.bytes); }
};

Location ParseTarget(std::string_view text) {
  if (IsLiteralAddress(text)) return {.scheme = "udp", .host = std::string(text)};
  if (text.find("://") != std::string_view::npos) return ParseLocation(text);
  if (text == "stdout" || text == "-" || text.ends_with(':') || text.find('/') != std::string_view::npos) {
    throw BindError(fmt::format("'{}' is not a host or a URL", text), kTargetsHint);
  }
  return ParseLocation(fmt::format("udp://{}", text));
}

}  // namespace

std::unique_ptr<Target> OpenTarget(std::string_view text) {
  if (text == "stdout:") return std::make_unique<StandardOutputTarget>();
  const Location location = ParseTarget(text);
  if (location.scheme == "udp") return OpenUdpTarget(location.host, location.port.value_or(kDefaultUdpPort));
  if (location.scheme == "tcp") return OpenTcpTarget(location.host, RequirePort(location));
  if (location.scheme == "http") return OpenFeedTarget(location);
  throw BindError(fmt::format("a stream cannot be sent to a '{}:' location", location.scheme), kTargetsHint);
}

}  // namespace trough
