#pragma once

#include <optional>
#include <string_view>

#include "connectors/transports/http/message.h"

namespace trough {

/// The reply that turns a request away, if it lacks `token` or was made by another site's page in a browser. An empty
/// token means that none is needed.
std::optional<HttpReply> Refusal(const HttpRequest& request, std::string_view token);

}  // namespace trough
