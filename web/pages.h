#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "connectors/transports/http/message.h"

namespace trough {

/// One of the files of Trough's own page, under a policy that lets it load nothing from another origin.
HttpReply ServeAsset(std::string_view name);

/// The user's file at a request's path, or index.html if that is a folder's. It gives nothing that is hidden by a
/// leading dot, or that lies outside `folder` once links are followed.
std::optional<HttpReply> ServeUserFile(const std::string& folder, std::string_view path);

}  // namespace trough
