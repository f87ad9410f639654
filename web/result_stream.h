#pragma once

#include <memory>

#include "connectors/transports/http/message.h"
#include "web/channel.h"

namespace trough {

/// Answers a GET of a served relation: its ticks, in the view that the parameters format, limit and once ask for.
HttpReply ServeResults(const std::shared_ptr<Channel>& channel, const HttpRequest& request);

}  // namespace trough
