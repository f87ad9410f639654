#pragma once

#include <memory>

#include "connectors/transports/http/message.h"
#include "web/served_job.h"

namespace trough {

/// The one stream of Server-Sent Events that feeds the page: `job`, and then `tick`, `history` and `status`. The
/// parameter `path` narrows it to one output.
HttpReply ServePageEvents(const std::shared_ptr<const ServedJob>& job, const HttpRequest& request);

}  // namespace trough
