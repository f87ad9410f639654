#pragma once

#include <string_view>

namespace trough {

// Messages for the person who runs the job. They go to standard error, from any thread, with secrets masked and control
// characters escaped, so a caller may pass on locations and records as they are.

void LogInfo(std::string_view message);
void LogWarning(std::string_view message);
void LogError(std::string_view message);

}  // namespace trough
