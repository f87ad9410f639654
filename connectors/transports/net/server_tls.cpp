#include "connectors/transports/net/server_tls.h"

#include <boost/asio/ssl/context.hpp>
#include <fmt/core.h>

#include "engine/base/error.h"

namespace trough {

TlsContext MakeServerTls(const ServerIdentity& identity) {
  auto tls = std::make_shared<asio::ssl::context>(asio::ssl::context::tls_server);
  SSL_CTX* context = tls->native_handle();
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  // A sender that never reads would close with the tickets unread, which resets the connection and loses its last data.
  SSL_CTX_set_num_tickets(context, 0);
  SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return -1; });  // Or it would ask the terminal.
  if (SSL_CTX_use_certificate_chain_file(context, identity.certificate_file.c_str()) != 1) {
    throw RunError(fmt::format("cannot read a PEM certificate from the certFile '{}'", identity.certificate_file));
  }
  if (SSL_CTX_use_PrivateKey_file(context, identity.key_file.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context) != 1) {
    throw RunError(fmt::format("cannot read the certificate's key, as PEM with no password, from the keyFile '{}'",
                               identity.key_file));
  }
  return tls;
}

TlsReceiver::TlsReceiver(const TlsContext& tls, Socket& socket) : session_(SSL_new(tls->native_handle()), SSL_free) {
  if (!session_ || SSL_set_fd(session_.get(), socket.native_handle()) != 1) throw std::bad_alloc();
  SSL_set_accept_state(session_.get());
}

size_t TlsReceiver::Read(std::span<char> buffer, error_code& error) {
  error = {};
  size_t total = 0;
  // Part of a record must never stay behind in the session, where waiting on the socket would not see it.
  while (!error && buffer.size() - total >= SSL3_RT_MAX_PLAIN_LENGTH) {
    size_t size = 0;
    ERR_clear_error();
    const int result = SSL_read_ex(session_.get(), buffer.data() + total, buffer.size() - total, &size);
    total += size;
    switch (SSL_get_error(session_.get(), result)) {
      case SSL_ERROR_NONE:
        break;
      case SSL_ERROR_WANT_READ:
      case SSL_ERROR_WANT_WRITE:
        error = asio::error::would_block;
        break;
      case SSL_ERROR_ZERO_RETURN:
        SSL_shutdown(session_.get());
        error = asio::error::eof;
        break;
      default:
        error = asio::error::connection_aborted;
    }
  }
  ERR_clear_error();
  return total;
}

Socket::wait_type TlsReceiver::awaited() const {
  return SSL_want_write(session_.get()) ? Socket::wait_write : Socket::wait_read;
}

bool TlsReceiver::failed_handshake() const {
  return SSL_get_peer_finished(session_.get(), nullptr, 0) == 0 && BIO_number_read(SSL_get_rbio(session_.get())) > 0;
}

}  // namespace trough
