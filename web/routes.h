#pragma once

#include <memory>
#include <string>

#include "connectors/transports/http/server.h"
#include "web/data/data_source.h"
#include "web/served_job.h"

namespace trough {

/// Throws BindError if a new output at `path` would hide one of the server's own routes, or be hidden by one.
void CheckPathIsFree(const std::string& path, const ServedJob& job);

/// Sets all the routes of an HTTP port. `pages_folder` has the user's own files, and may be empty.
void AddRoutes(HttpServer& server, const std::shared_ptr<const ServedJob>& job, DataSource& data,
               const std::string& pages_folder);

}  // namespace trough
