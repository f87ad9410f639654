#include "connectors/transports/net/stream.h"

#include <netinet/tcp.h>

#include <array>

#include <boost/asio/redirect_error.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/asio/ssl/error.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <fmt/format.h>

#include "connectors/transports/binding.h"
#include "engine/base/error.h"

namespace trough {

TlsContext MakeClientTls(const std::string& ca_file) {
  auto tls = std::make_shared<asio::ssl::context>(asio::ssl::context::tls_client);
  SSL_CTX_set_min_proto_version(tls->native_handle(), TLS1_2_VERSION);
  tls->set_verify_mode(asio::ssl::verify_peer);
  if (ca_file.empty()) {
    tls->set_default_verify_paths();
  } else if (SSL_CTX_load_verify_file(tls->native_handle(), ca_file.c_str()) != 1) {
    throw RunError(fmt::format("cannot read any PEM certificate from the caFile '{}'", ca_file));
  }
  return tls;
}

void KeepAlive(Socket& socket) {
  const auto set = [&](int level, int name, int value) {
    setsockopt(socket.native_handle(), level, name, &value, sizeof(value));
  };
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, 60);
  set(IPPROTO_TCP, TCP_KEEPINTVL, 15);
  set(IPPROTO_TCP, TCP_KEEPCNT, 4);
}

struct Stream::State {
  explicit State(Socket accepted) : socket(std::move(accepted)), deadline(socket.get_executor()) {}

  void CloseSocket() {
    error_code ignored;
    socket.close(ignored);
  }

  Socket socket;
  std::optional<asio::ssl::stream<Socket&>> tls;
  asio::steady_timer deadline;
  bool timed_out = false;
  bool closing = false;
};

Stream::Stream(Socket socket) : state_(std::make_shared<State>(std::move(socket))) {}

Stream::~Stream() = default;

Socket& Stream::socket() { return state_->socket; }

Task<> Stream::Connect(std::string host, uint16_t port, Duration limit) {
  error_code error;
  asio::ip::tcp::resolver resolver(socket().get_executor());
  const std::string service = std::to_string(port);
  const auto addresses = co_await resolver.async_resolve(host, service, asio::ip::tcp::resolver::numeric_service,
                                                         asio::redirect_error(asio::use_awaitable, error));
  for (const auto& address : addresses) {
    if (state_->closing) throw system_error(asio::error::operation_aborted);
    state_->CloseSocket();
    state_->timed_out = false;
    SetDeadline(limit);
    co_await socket().async_connect(address.endpoint(), asio::redirect_error(asio::use_awaitable, error));
    if (!error) break;
  }
  Check(error);
  KeepAlive(socket());
}

Task<> Stream::Handshake(TlsContext tls, std::string host) {
  auto& secure = state_->tls.emplace(socket(), *tls);
  error_code error;
  auto token = asio::redirect_error(asio::use_awaitable, error);
  if (host.empty()) {
    co_await secure.async_handshake(asio::ssl::stream_base::server, token);
    co_return Check(error);
  }
  SSL* session = secure.native_handle();
  const bool named = IsLiteralAddress(host) ? X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session), host.c_str()) == 1
                                            : SSL_set1_host(session, host.c_str()) == 1 &&
                                                  SSL_set_tlsext_host_name(session, host.c_str()) == 1;
  if (!named) throw RunError(fmt::format("'{}' is not a name that a certificate can hold", host));
  co_await secure.async_handshake(asio::ssl::stream_base::client, token);
  if (const int64_t verdict = SSL_get_verify_result(session); verdict != X509_V_OK) {
    throw RunError(fmt::format("the certificate of {} is not trusted: {} (the option caFile names a private authority)",
                               host, X509_verify_cert_error_string(verdict)));
  }
  if (error.category() == asio::error::get_ssl_category() &&
      ERR_GET_REASON(error.value()) == SSL_R_WRONG_VERSION_NUMBER) {
    throw RunError(fmt::format("{} does not speak TLS on this port", host));
  }
  Check(error);
}

Task<size_t> Stream::ReadSome(std::span<char> buffer) {
  error_code error;
  auto token = asio::redirect_error(asio::use_awaitable, error);
  const asio::mutable_buffer room(buffer.data(), buffer.size());
  size_t size = 0;
  if (state_->tls) {
    size = co_await state_->tls->async_read_some(room, token);
  } else {
    size = co_await socket().async_read_some(room, token);
  }
  // Many servers close without TLS's closing alert. The protocol above tells whether anything is missing.
  if (error != asio::error::eof && error != asio::ssl::error::stream_truncated) Check(error);
  co_return size;
}

Task<> Stream::Write(std::string_view first, std::string_view second, std::string_view third) {
  error_code error;
  auto token = asio::redirect_error(asio::use_awaitable, error);
  const std::array<asio::const_buffer, 3> parts{asio::buffer(first), asio::buffer(second), asio::buffer(third)};
  if (state_->tls) {
    co_await asio::async_write(*state_->tls, parts, token);
  } else {
    co_await asio::async_write(socket(), parts, token);
  }
  Check(error);
}

void Stream::SetDeadline(std::optional<Duration> limit) {
  if (state_->closing) return;
  using Time = asio::steady_timer::time_point;
  state_->deadline.expires_at(limit ? Time::clock::now() + *limit : Time::max());
  if (!limit) return;
  state_->deadline.async_wait([weak = std::weak_ptr(state_)](const error_code& cancelled) {
    const auto state = weak.lock();
    // A wait that had already ended could not be cancelled when the deadline moved.
    if (cancelled || !state || state->deadline.expiry() > Time::clock::now()) return;
    state->timed_out = true;
    state->CloseSocket();
  });
}

void Stream::WindDown(Duration limit) {
  error_code ignored;
  socket().shutdown(Socket::shutdown_receive, ignored);
  SetDeadline(limit);
  state_->closing = true;
}

void Stream::Close() {
  state_->closing = true;
  state_->CloseSocket();
}

void Stream::Check(const error_code& error) const {
  if (error) throw system_error(state_->timed_out ? error_code(asio::error::timed_out) : error);
}

}  // namespace trough
