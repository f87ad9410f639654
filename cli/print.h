#pragma once

#include <string_view>

namespace trough {

/// Writes to standard output at once. False if its reader has gone, as `head` does. Throws RunError.
bool Print(std::string_view bytes);

}  // namespace trough
