#pragma once

#include <functional>
#include <memory>
#include <string>

#include "connectors/transports/binding.h"
#include "connectors/transports/http/message.h"
#include "connectors/transports/net/server_identity.h"
#include "connectors/transports/network.h"

namespace trough {

/// Called on the server's I/O thread, which it must not hold up.
using HttpHandler = std::function<HttpReply(const HttpRequest&)>;

/// The same, for a handler that may have nothing at the request's path.
using HttpFallback = std::function<std::optional<HttpReply>(const HttpRequest&)>;

/// The location's path as a request for it will have it. Throws BindError.
std::string RouteOf(const Location& location);

/// A small HTTP/1.1 server. Only requests that pass the checks of guard.h reach a handler.
///
///   HttpServer server(network, ChooseBinding(location, network.settings()));
///   server.Route("/hello", [](const HttpRequest&) { return HttpReply::Message(200, "hello"); });
///   LogInfo("serving " + server.Url() + "/hello");
class HttpServer {
 public:
  enum class Clients {
    kHttp,
    /// A client that sends no request, such as netcat, gets the bare body of "/". As it can show no token, nobody is
    /// asked for one, and the binding's allow list is the guard.
    kHttpAndBare,
    /// Senders of records, whose method is POST where that of the others is GET or HEAD. They are input, and are
    /// served on its thread.
    kPosters,
  };

  /// Binds at once, and speaks TLS if it has an identity. Throws RunError.
  HttpServer(Network& network, Binding binding, Clients clients = Clients::kHttp,
             const std::optional<ServerIdentity>& identity = std::nullopt);

  /// Ends each feed cleanly as soon as it has nothing to send, and cuts the readers that are left after two seconds.
  ~HttpServer();

  /// Sets the handler of one decoded path.
  void Route(const std::string& path, HttpHandler handler);

  /// Sets who is asked about a GET or HEAD of any other path.
  void SetFallback(HttpFallback fallback);

  /// Such as "http://127.0.0.1:50000", with the port that it got.
  std::string Url() const;

  /// What it asks each request for. Empty if nothing.
  const std::string& token() const;

 private:
  class Service;
  std::unique_ptr<Service> service_;
};

}  // namespace trough
