#pragma once

#include <memory>
#include <span>

#include "connectors/transports/net/server_identity.h"
#include "connectors/transports/net/stream.h"

struct ssl_st;

namespace trough {

/// Throws RunError.
TlsContext MakeServerTls(const ServerIdentity& identity);

/// The server's side of TLS on a socket that never blocks, for a listener that only reads. Unlike a Stream, it holds no
/// buffer while its peer is silent.
class TlsReceiver {
 public:
  /// The socket must stay open for as long as this lives.
  TlsReceiver(const TlsContext& tls, Socket& socket);

  /// Goes on with the handshake and reads what has arrived. `error` is would_block when that is all for now, and eof
  /// only after the peer's closing alert. `buffer` must hold a whole TLS record.
  size_t Read(std::span<char> buffer, error_code& error);

  /// What the socket must be ready for before the next Read.
  Socket::wait_type awaited() const;

  /// Whether the peer has sent anything but a handshake that succeeded.
  bool failed_handshake() const;

 private:
  std::unique_ptr<ssl_st, void (*)(ssl_st*)> session_;
};

}  // namespace trough
