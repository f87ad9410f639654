#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <boost/asio/ip/tcp.hpp>

#include "connectors/transports/net/io_thread.h"

namespace boost::asio::ssl {
class context;  // NOLINT(readability-identifier-naming)
}

namespace trough {

using Socket = asio::ip::tcp::socket;
using TlsContext = std::shared_ptr<asio::ssl::context>;

/// Trusts the certificates in `ca_file`, or the system's if that is empty. Throws RunError.
TlsContext MakeClientTls(const std::string& ca_file);

/// Has the kernel probe a silent peer, so that one that has vanished is noticed within two minutes.
void KeepAlive(Socket& socket);

/// A TCP connection, plain or TLS, behind functions that are not templates, so that Asio's are compiled once. It lives
/// on one I/O thread, and may have one read and one write under way. A failure is a system_error.
class Stream {
 public:
  explicit Stream(Socket socket);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  Socket& socket();

  /// Tries each of the host's addresses in turn, for at most `limit`.
  Task<> Connect(std::string host, uint16_t port, Duration limit);

  /// Starts TLS: as the server if `host` is empty. A client throws RunError unless `host` proves who it is.
  Task<> Handshake(TlsContext tls, std::string host);

  /// 0 means that the peer has closed its side.
  Task<size_t> ReadSome(std::span<char> buffer);

  /// Writes all three, in one system call if it can.
  Task<> Write(std::string_view first, std::string_view second = {}, std::string_view third = {});

  /// Closes the stream once `limit` has passed, unless another call comes first. What is under way then times out.
  void SetDeadline(std::optional<Duration> limit);

  /// Has reads give what has arrived and then 0, without waiting, and sets a last deadline.
  void WindDown(Duration limit);

  /// Fails all that is under way or yet to start.
  void Close();

 private:
  struct State;

  void Check(const error_code& error) const;

  std::shared_ptr<State> state_;
};

}  // namespace trough
