#include "connectors/transports/http/server.h"

#include <map>
#include <unordered_set>

#include <fmt/format.h>

#include "connectors/transports/http/guard.h"
#include "connectors/transports/http/server_connection.h"
#include "connectors/transports/net/listener.h"
#include "engine/base/log.h"

namespace trough {
namespace {

constexpr Duration kGrace{2000};

}  // namespace

/// The server's state, which belongs to the I/O thread.
class HttpServer::Service final : private Listener::Owner {
 public:
  Service(Network& network, Binding binding, Clients clients)
      : thread_(network.ServingThread()),
        bare_clients_(clients == Clients::kHttpAndBare),
        listener_(network, thread_, std::move(binding), scheme()),
        token_(bare_clients_ || listener_.binding().loopback() ? "" : network.Token()),
        tasks_(thread_, LogWarning) {
    tasks_.Spawn(listener_.Run(*this));
  }

  ~Service() override {
    thread_.Call([this] {
      closing_ = true;
      listener_.Close();
      for (const auto& connection : connections_) connection->Drain();
    });
    if (tasks_.WaitFor(kGrace)) return;
    thread_.Call([this] {
      for (const auto& connection : connections_) connection->Cut();
    });
  }

  void Route(const std::string& path, HttpHandler handler) {
    thread_.Call([&] { routes_[path] = std::move(handler); });
  }

  std::string Url() const { return listener_.binding().Url(scheme()); }

 private:
  std::string_view scheme() const { return bare_clients_ ? "tcp" : "http"; }

  size_t connections() const override { return connections_.size(); }

  void Accept(Socket socket, const asio::ip::tcp::endpoint& /*peer*/) override {
    auto connection = std::make_shared<ServerConnection>(
        std::move(socket), thread_, tasks_, [this](const HttpRequest& request) { return Answer(request); });
    if (closing_) connection->Drain();
    connections_.insert(connection);
    tasks_.Spawn(Serve(std::move(connection)));
  }

  Task<> Serve(std::shared_ptr<ServerConnection> connection) {
    try {
      co_await connection->Run(bare_clients_);
    } catch (const system_error&) {  // NOLINT(bugprone-empty-catch): a client may leave or fall silent at any time.
    } catch (const std::exception& error) {
      LogWarning(fmt::format("a reply of {} failed: {}", Url(), error.what()));
    }
    connection->Cut();
    connections_.erase(connection);
  }

  HttpReply Answer(const HttpRequest& request) const {
    if (auto refusal = Refusal(request, token_)) return std::move(*refusal);
    const auto route = routes_.find(request.path);
    if (route == routes_.end()) {
      std::string text = "nothing is served here; the paths are:";
      for (const auto& [path, handler] : routes_) text += ' ' + path;
      return HttpReply::Message(404, text);
    }
    if (request.method != "GET" && request.method != "HEAD") {
      HttpReply reply = HttpReply::Message(405, "this path can only be read");
      reply.headers.emplace("Allow", "GET, HEAD");
      return reply;
    }
    return route->second(request);
  }

  IoThread& thread_;
  const bool bare_clients_;
  Listener listener_;
  const std::string token_;
  std::map<std::string, HttpHandler> routes_;
  std::unordered_set<std::shared_ptr<ServerConnection>> connections_;
  bool closing_ = false;
  TaskGroup tasks_;
};

HttpServer::HttpServer(Network& network, Binding binding, Clients clients)
    : service_(std::make_unique<Service>(network, std::move(binding), clients)) {}

HttpServer::~HttpServer() = default;

void HttpServer::Route(const std::string& path, HttpHandler handler) { service_->Route(path, std::move(handler)); }

std::string HttpServer::Url() const { return service_->Url(); }

}  // namespace trough
