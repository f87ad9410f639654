#include "web/results.h"

#include <optional>
#include <utility>

#include <fmt/format.h>

#include "connectors/registry.h"
#include "connectors/transports/http/server.h"
#include "engine/base/error.h"
#include "engine/base/log.h"
#include "web/data/data_source.h"
#include "web/result_stream.h"

namespace trough {
namespace {

constexpr uint16_t kDefaultHttpPort = 50000;

/// Keeps rows as they are: whether anyone wants them, and in what form, is known only later.
class ChannelSink final : public Sink {
 public:
  ChannelSink(std::shared_ptr<Channel> channel, std::function<void()> open)
      : channel_(std::move(channel)), open_(std::move(open)) {}

  void Open() override { open_(); }

  Piece Prepare(const Chunk& rows, Arena& /*arena*/) const override { return {.rows = Table::CopyOf(rows)}; }

  void Write(std::vector<Piece> pieces) override {
    for (const Piece& piece : pieces) rows_.Append(piece.rows);
  }

  void EndTick(const Tick& tick) override { channel_->Publish(tick, std::exchange(rows_, {})); }

 private:
  std::shared_ptr<Channel> channel_;
  std::function<void()> open_;
  Table rows_;
};

}  // namespace

/// One port.
struct ResultServer::Site {
  Binding binding;
  HttpServer::Clients clients;
  std::map<std::string, std::string> aliases;  // By path.
  DataSource data;
  std::optional<HttpServer> server;
};

ResultServer::ResultServer(Network& network) : network_(network) {}

ResultServer::~ResultServer() = default;

void ResultServer::Register(ConnectorRegistry& registry) {
  for (const char* scheme : {"http", "tcp"}) {
    registry.Add(Transport{.scheme = scheme, .bind_output = std::bind_front(&ResultServer::Bind, this)});
  }
}

bool ResultServer::serving() const { return !Urls().empty(); }

std::vector<std::string> ResultServer::Urls() const {
  const std::scoped_lock lock(mutex_);
  return urls_;
}

StorePlan ResultServer::Bind(const OutputRequest& request) {
  Location location = request.location;
  const bool http = location.scheme == "http";
  if (http && !location.port) location.port = kDefaultHttpPort;
  Binding binding = ChooseBinding(location, network_.settings());
  binding.port_is_hint = true;
  if (!http) binding.allow = AllowList(request.options);
  const std::string route = RouteOf(location);
  if (!http && route != "/") {
    throw BindError("a 'tcp://' location has no path", "use 'http://' to serve several relations on one port");
  }

  std::unique_ptr<Site>& site = sites_[{location.scheme, binding.address, binding.port}];
  if (!site)
    site = std::make_unique<Site>(binding, http ? HttpServer::Clients::kHttp : HttpServer::Clients::kHttpAndBare);
  if (const auto [claim, first] = site->aliases.emplace(route, request.store.alias); !first) {
    throw BindError(fmt::format("{} already serves {}", location.ToString(), claim->second),
                    http ? "give each STORE its own path" : "give each STORE its own port");
  }

  auto channel = std::make_shared<Channel>(request.store.schema, request.encoder);
  const std::string path = http && location.path.empty() ? "/" : location.path;
  const auto open = [this, &site = *site, channel, route, path, schema = request.store.schema] {
    if (!site.server) site.server.emplace(network_, site.binding, site.clients);
    site.server->Route(route, std::bind_front(ServeResults, channel));
    if (const std::string data = DataRouteOf(route); !site.aliases.contains(data)) {
      site.server->Route(data, std::bind_front(&DataSource::Answer, &site.data, channel, schema));
    }
    const std::scoped_lock lock(mutex_);
    urls_.push_back(site.server->Url() + path);
    LogInfo(fmt::format("serving {} on {}", site.aliases.at(route), urls_.back()));
  };
  return {.make_sink = [channel, open] { return std::make_unique<ChannelSink>(channel, open); }};
}

}  // namespace trough
