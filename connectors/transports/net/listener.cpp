#include "connectors/transports/net/listener.h"

#include <sys/resource.h>

#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <fmt/format.h>

#include "engine/base/error.h"
#include "engine/base/log.h"

namespace trough {
namespace {

constexpr int kPortsToTry = 100;
constexpr size_t kConnectionLimit = 4096;
constexpr Duration kPauseWhenFull{50};

/// The usual soft limit of 1024 open files is below kConnectionLimit.
void RaiseDescriptorLimit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

Listener::Listener(Network& network, IoThread& thread, Binding binding, std::string_view scheme)
    : binding_(std::move(binding)), acceptor_(thread.context()), pause_(thread) {
  RaiseDescriptorLimit();
  const std::string wanted = binding_.Url(scheme);
  const uint16_t first = binding_.port;
  const int last = binding_.port_is_hint ? std::min(first + kPortsToTry - 1, UINT16_MAX) : first;
  error_code error = asio::error::address_in_use;
  for (int port = first; port <= last && error == asio::error::address_in_use; ++port) {
    binding_.port = static_cast<uint16_t>(port);
    if (!binding_.port_is_hint || !network.IsReserved(binding_.port)) error = Bind();
  }
  if (error) throw RunError(fmt::format("cannot listen on {}: {}", wanted, error.message()));
  binding_.port = acceptor_.local_endpoint().port();
  if (first != 0 && binding_.port != first) LogInfo(fmt::format("port {} is in use; taking {}", first, binding_.port));
}

error_code Listener::Bind() {
  const asio::ip::tcp::endpoint endpoint(asio::ip::make_address(binding_.address), binding_.port);
  try {
    acceptor_.close();
    acceptor_.open(endpoint.protocol());
    acceptor_.set_option(asio::socket_base::reuse_address(true));
    acceptor_.non_blocking(true);
    acceptor_.bind(endpoint);
    acceptor_.listen();
  } catch (const system_error& failure) {
    return failure.code();
  }
  return {};
}

Task<> Listener::Run(Owner& owner) {
  while (!closing_) {
    error_code cancelled;
    co_await acceptor_.async_wait(Socket::wait_read, asio::redirect_error(asio::use_awaitable, cancelled));
    if (!AcceptWaiting(owner)) co_await pause_.Wait(kPauseWhenFull);
  }
  AcceptWaiting(owner);
  acceptor_.close();
}

bool Listener::AcceptWaiting(Owner& owner) {
  for (int count = 0; count < asio::socket_base::max_listen_connections; ++count) {
    if (owner.connections() >= kConnectionLimit && !closing_) return false;
    Socket socket(acceptor_.get_executor());
    asio::ip::tcp::endpoint peer;
    error_code error;
    acceptor_.accept(socket, peer, error);
    if (error) return error == asio::error::would_block;
    if (binding_.allow.Admits(AddressBytes(*peer.data()))) {
      KeepAlive(socket);
      owner.Accept(std::move(socket), peer);
    } else {
      owner.Refused();
    }
  }
  return true;
}

void Listener::Close() {
  closing_ = true;
  error_code ignored;
  acceptor_.cancel(ignored);
  pause_.Raise();
}

}  // namespace trough
