#pragma once

#include <string>

namespace trough {

/// The help text of every built-in function, as the Markdown of docs/functions.md.
std::string FunctionReference();

}  // namespace trough
