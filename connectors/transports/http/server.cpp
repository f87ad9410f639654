#include "connectors/transports/http/server.h"

#include <map>
#include <unordered_set>

#include <fmt/format.h>

#include "connectors/transports/http/guard.h"
#include "connectors/transports/http/server_connection.h"
#include "connectors/transports/net/listener.h"
#include "connectors/transports/net/server_tls.h"
#include "engine/base/error.h"
#include "engine/base/log.h"

namespace trough {
namespace {

constexpr Duration kGrace{2000};

std::string TokenFor(const Binding& binding, Network& network) {
  return binding.loopback() || network.settings().no_auth ? network.settings().token : network.Token();
}

}  // namespace

std::string RouteOf(const Location& location) {
  HttpRequest request;
  const std::string target = location.path.empty() ? "/" : location.path;
  if (target.find('?') != std::string::npos || !request.SetTarget(target)) {
    throw BindError("the path to serve on has a query or a stray '%'", "write it like 'http://localhost:50000/words'");
  }
  return request.path;
}

/// The server's state, which belongs to the I/O thread.
class HttpServer::Service final : private Listener::Owner {
 public:
  Service(Network& network, Binding binding, Clients clients, TlsContext tls)
      : thread_(clients == Clients::kPosters ? network.InputThread() : network.ServingThread()),
        posters_(clients == Clients::kPosters),
        bare_clients_(clients == Clients::kHttpAndBare),
        tls_(std::move(tls)),
        listener_(network, thread_, std::move(binding), scheme()),
        guard_{bare_clients_ ? "" : TokenFor(listener_.binding(), network), network.settings().allowed_origins,
               tls_ != nullptr, listener_.binding().port},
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

  void SetFallback(HttpFallback fallback) {
    thread_.Call([&] { fallback_ = std::move(fallback); });
  }

  std::string Url() const { return listener_.binding().Url(scheme()); }
  const std::string& token() const { return guard_.token; }

 private:
  std::string_view scheme() const {
    if (bare_clients_) return "tcp";
    return tls_ ? "https" : "http";
  }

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
      co_await connection->Run(bare_clients_, tls_);
    } catch (const system_error&) {  // NOLINT(bugprone-empty-catch): a client may leave or fall silent at any time.
    } catch (const std::exception& error) {
      LogWarning(fmt::format("a reply of {} failed: {}", Url(), error.what()));
    }
    connection->Cut();
    connections_.erase(connection);
  }

  const char* methods() const { return posters_ ? "POST" : "GET, HEAD"; }

  HttpReply Answer(const HttpRequest& request) const {
    const std::optional<std::string> origin = guard_.AllowedOrigin(request);
    HttpReply reply = origin && request.method == "OPTIONS" ? Preflight() : Dispatch(request);
    if (const auto cookie = guard_.CookieFor(request)) reply.headers.emplace("Set-Cookie", *cookie);
    if (origin) reply.headers.emplace("Access-Control-Allow-Origin", *origin);
    return reply;
  }

  /// What a browser asks, without the token, before it lets an allowed site's page send headers of its own.
  HttpReply Preflight() const {
    return {.headers = {
                {"Access-Control-Allow-Methods", methods()},
                {"Access-Control-Allow-Headers", "Authorization, Content-Type, Content-Encoding, X-DataSource-Auth"}}};
  }

  HttpReply Dispatch(const HttpRequest& request) const {
    if (auto refusal = guard_.Refusal(request)) return std::move(*refusal);
    const auto route = routes_.find(request.path);
    const bool allowed = posters_ ? request.method == "POST" : request.method == "GET" || request.method == "HEAD";
    if (route == routes_.end()) {
      if (auto reply = allowed && fallback_ ? fallback_(request) : std::nullopt) return std::move(*reply);
      std::string text = "nothing is served here; the paths are:";
      for (const auto& [path, handler] : routes_) text += ' ' + path;
      return HttpReply::Message(404, text);
    }
    if (!allowed) {
      HttpReply reply = HttpReply::Message(405, posters_ ? "this path takes only POST" : "this path can only be read");
      reply.headers.emplace("Allow", methods());
      return reply;
    }
    return route->second(request);
  }

  IoThread& thread_;
  const bool posters_;
  const bool bare_clients_;
  const TlsContext tls_;  // Null without TLS.
  Listener listener_;
  const Guard guard_;
  std::map<std::string, HttpHandler> routes_;
  HttpFallback fallback_;
  std::unordered_set<std::shared_ptr<ServerConnection>> connections_;
  bool closing_ = false;
  TaskGroup tasks_;
};

HttpServer::HttpServer(Network& network, Binding binding, Clients clients,
                       const std::optional<ServerIdentity>& identity)
    : service_(std::make_unique<Service>(network, std::move(binding), clients,
                                         identity ? MakeServerTls(*identity) : nullptr)) {}

HttpServer::~HttpServer() = default;

void HttpServer::Route(const std::string& path, HttpHandler handler) { service_->Route(path, std::move(handler)); }

void HttpServer::SetFallback(HttpFallback fallback) { service_->SetFallback(std::move(fallback)); }

std::string HttpServer::Url() const { return service_->Url(); }

const std::string& HttpServer::token() const { return service_->token(); }

}  // namespace trough
