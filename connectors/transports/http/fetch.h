#pragma once

#include <memory>
#include <string_view>

#include "connectors/compression.h"
#include "connectors/transports/http/target.h"
#include "connectors/transports/net/client.h"

namespace trough {

/// One GET, and its reply as it arrives. Failures are thrown as ClientProtocol::Attempt wants them.
class HttpFetch {
 public:
  explicit HttpFetch(ClientSession& session);
  ~HttpFetch();

  /// Sends the request and follows redirects, up to the header of a successful reply.
  Task<> Open(HttpTarget target);

  /// A header of that reply, or nothing.
  std::string_view Header(std::string_view name) const;

  /// The next bytes of the body, unzipped, and valid until the next call. Empty at the body's clean end.
  Task<std::string_view> Next();

 private:
  class Reply;

  ClientSession& session_;
  std::unique_ptr<Reply> reply_;
  std::unique_ptr<Decompressor> unzipper_;
};

}  // namespace trough
