#pragma once

#include <optional>
#include <string>
#include <vector>

#include "connectors/transports/http/message.h"

namespace trough {

/// Decides who may use an HTTP server.
struct Guard {
  std::string token;  // Empty if none is needed.
  std::vector<std::string> allowed_origins;

  /// The reply that turns a request away, if it lacks the token or was made by another site's page in a browser.
  std::optional<HttpReply> Refusal(const HttpRequest& request) const;

  /// The request's Origin, if it is one of the allowed.
  std::optional<std::string> AllowedOrigin(const HttpRequest& request) const;
};

}  // namespace trough
