#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <tuple>
#include <vector>

#include "connectors/registry.h"
#include "connectors/transports/network.h"
#include "web/served_job.h"

namespace trough {

/// Serves the relations of STOREs into http://, https:// and tcp://, even after their job has ended. It must outlive
/// the plans and the sinks that it makes, and belongs to the job's thread.
///
/// As a catalog it is the registry and VisStream, whose options have a notation of their own and go to the page.
class ResultServer final : public Catalog {
 public:
  /// Adds its transports to `connectors`. The serving thread calls `progress` until the destructor has returned.
  ResultServer(Network& network, ConnectorRegistry& connectors, std::string pages_folder,
               std::function<JobProgress()> progress);

  /// Lets the connected readers receive the last tick, and ends their streams. It waits only briefly for a slow one.
  ~ResultServer() override;

  /// Sets what the dashboard shows, but for its secrets, of the STOREs that are bound from now on.
  void ShowScript(const std::string& name, std::string_view text);

  LoadPlan BindLoad(const LoadRequest& request) override { return connectors_.BindLoad(request); }
  StorePlan BindStore(const StoreRequest& request) override;
  StorePlan BindDump(const Type& schema, bool stream) override { return connectors_.BindDump(schema, stream); }

  /// Whether any of its sinks has been opened.
  bool serving() const;

  /// Where the opened sinks are served. Any thread may ask.
  std::vector<std::string> Urls() const;

 private:
  struct Site;

  /// Scheme, address and port as the script asks for them. STOREs that agree in these share a server.
  using SiteKey = std::tuple<std::string, std::string, uint16_t>;

  StorePlan Bind(const OutputRequest& request, Chart chart);
  Site& SiteFor(const Location& location, Options& options);
  void Open(Site& site, const std::string& alias, const std::string& path);

  Network& network_;
  ConnectorRegistry& connectors_;
  const std::string pages_folder_;
  ServedJob job_;  // Without outputs, which each site has for itself.
  std::map<SiteKey, std::unique_ptr<Site>> sites_;

  mutable std::mutex mutex_;
  std::vector<std::string> urls_;
};

}  // namespace trough
