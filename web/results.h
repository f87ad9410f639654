#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <tuple>
#include <vector>

#include "connectors/transport.h"
#include "connectors/transports/network.h"

namespace trough {

/// Serves the relations of STOREs into http:// and tcp://, even after their job has ended. It must outlive the plans
/// and the sinks that it makes, and belongs to the job's thread.
class ResultServer {
 public:
  explicit ResultServer(Network& network);

  /// Lets the connected readers receive the last tick, and ends their streams. It waits only briefly for a slow one.
  ~ResultServer();

  void Register(ConnectorRegistry& registry);

  /// Whether any of its sinks has been opened.
  bool serving() const;

  /// Where the opened sinks are served. Any thread may ask.
  std::vector<std::string> Urls() const;

 private:
  struct Site;

  /// Scheme, address and port as the script asks for them. STOREs that agree in these share a server.
  using SiteKey = std::tuple<std::string, std::string, uint16_t>;

  StorePlan Bind(const OutputRequest& request);

  Network& network_;
  std::map<SiteKey, std::unique_ptr<Site>> sites_;

  mutable std::mutex mutex_;
  std::vector<std::string> urls_;
};

}  // namespace trough
