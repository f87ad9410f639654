#pragma once

#include <span>
#include <string>

#include "web/served_job.h"

namespace trough {

// Each is a JSON object on one line.

/// What the page needs in order to lay out `outputs`.
std::string DescribeJob(const ServedJob& job, std::span<const ServedOutput> outputs);

/// The totals of the job's sources, steps and outputs, as they are now.
std::string DescribeStatus(const ServedJob& job);

}  // namespace trough
