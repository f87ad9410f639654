#pragma once

#include <string_view>

namespace trough {

/// A file of the browser's page, embedded in the binary: "index.html", "app.js" or "app.css". Empty for any other name.
std::string_view Asset(std::string_view name);

}  // namespace trough
