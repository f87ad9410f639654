#include "connectors/transports/net/server_identity.h"

#include "engine/base/error.h"

namespace trough {

std::optional<ServerIdentity> ReadServerIdentity(Options& options) {
  const std::optional<std::string> certificate = options.Text("certFile");
  const std::optional<std::string> key = options.Text("keyFile");
  if (certificate) return ServerIdentity{*certificate, key.value_or(*certificate)};
  if (key) throw BindError("option 'keyFile' needs a certificate", R"(add "certFile":"cert.pem")", "keyFile");
  return std::nullopt;
}

}  // namespace trough
