#pragma once

#include <string>

#include "web/served_job.h"

namespace trough {

/// The job's figures in Prometheus's text format.
std::string DescribeMetrics(const ServedJob& job);

}  // namespace trough
