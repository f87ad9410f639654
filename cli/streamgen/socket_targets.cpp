#include "cli/streamgen/socket_targets.h"

#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include <fmt/core.h>

#include "connectors/transports/binding.h"
#include "engine/base/error.h"

namespace trough {
namespace {

/// A blocking socket with one peer. Blocking is the back-pressure, and keeps the sender to one system call a batch.
class ConnectedSocket {
 public:
  ConnectedSocket(const std::string& host, uint16_t port, int type) : peer_(JoinHostAndPort(host, port)) {
    const addrinfo hints{.ai_socktype = type};
    addrinfo* first = nullptr;
    if (const int error = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &first); error != 0) {
      throw RunError(fmt::format("cannot find the host {}: {}", host, gai_strerror(error)));
    }
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(first, freeaddrinfo);

    // IPv4 comes first, as "localhost" in a LOAD means 127.0.0.1 and UDP cannot tell which address is listened on.
    int error = 0;
    for (const int family : {AF_INET, AF_INET6}) {
      for (const addrinfo* address = first; address; address = address->ai_next) {
        if (address->ai_family != family) continue;
        descriptor_ = socket(family, type | SOCK_CLOEXEC, 0);
        if (descriptor_ >= 0 && connect(descriptor_, address->ai_addr, address->ai_addrlen) == 0) return;
        error = errno;
        close(descriptor_);
      }
    }
    Fail("connect to", error);
  }

  ConnectedSocket(const ConnectedSocket&) = delete;
  ConnectedSocket& operator=(const ConnectedSocket&) = delete;
  ~ConnectedSocket() { close(descriptor_); }

  int descriptor() const { return descriptor_; }

  [[noreturn]] void Fail(std::string_view action, int error) const {
    throw RunError(fmt::format("cannot {} {}: {}", action, peer_, std::generic_category().message(error)));
  }

 private:
  std::string peer_;
  int descriptor_ = -1;
};

class UdpTarget final : public Target {
 public:
  UdpTarget(const std::string& host, uint16_t port) : socket_(host, port, SOCK_DGRAM) {}

  bool keeps_boundaries() const override { return true; }

  bool Send(const Messages& messages) override {
    const size_t count = messages.ends.size();
    payloads_.resize(count);
    headers_.resize(count);
    for (size_t i = 0, begin = 0; i < count; begin = messages.ends[i++]) {
      payloads_[i] = {const_cast<char*>(&messages.bytes[begin]), messages.ends[i] - begin};
      headers_[i] = {.msg_hdr = {.msg_iov = &payloads_[i], .msg_iovlen = 1}};
    }
    for (size_t sent = 0; sent < count;) {
      const int more = sendmmsg(socket_.descriptor(), &headers_[sent], count - sent, 0);
      // A refusal is the news that an earlier datagram found no listener, who may yet come.
      if (more < 0 && errno != ECONNREFUSED) socket_.Fail("send to", errno);
      sent += std::max(more, 0);
    }
    return true;
  }

 private:
  ConnectedSocket socket_;
  std::vector<iovec> payloads_;
  std::vector<mmsghdr> headers_;
};

class TcpTarget final : public Target {
 public:
  TcpTarget(const std::string& host, uint16_t port) : socket_(host, port, SOCK_STREAM) {}

  bool Send(const Messages& messages) override {
    for (std::string_view rest = messages.bytes; !rest.empty();) {
      const ssize_t sent = send(socket_.descriptor(), rest.data(), rest.size(), 0);
      if (sent < 0) socket_.Fail("send to", errno);
      rest.remove_prefix(sent);
    }
    return true;
  }

 private:
  ConnectedSocket socket_;
};

}  // namespace

std::unique_ptr<Target> OpenUdpTarget(const std::string& host, uint16_t port) {
  return std::make_unique<UdpTarget>(host, port);
}

std::unique_ptr<Target> OpenTcpTarget(const std::string& host, uint16_t port) {
  return std::make_unique<TcpTarget>(host, port);
}

}  // namespace trough
