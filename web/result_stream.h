#pragma once

#include <memory>

#include "connectors/transports/http/message.h"
#include "web/channel.h"

namespace trough {

inline constexpr const char* kEventStream = "text/event-stream";

/// Answers a GET of a served relation: its ticks, in the view that Accept and the parameters format, limit, once and
/// changes ask for.
HttpReply ServeResults(const std::shared_ptr<Channel>& channel, const HttpRequest& request);

/// Whether the request has any of those parameters, so that even a browser wants rows rather than the page.
bool ChoosesView(const HttpRequest& request);

}  // namespace trough
