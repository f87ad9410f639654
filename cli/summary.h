#pragma once

#include "engine/io/statistics.h"

namespace trough {

/// Tells on standard error what became of each stream's records, and of any record or value that was given up on.
void LogSummary(const JobStatistics& statistics);

}  // namespace trough
