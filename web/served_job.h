#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "engine/io/statistics.h"
#include "web/channel.h"
#include "web/chart.h"

namespace trough {

/// One STORE that readers come to.
struct ServedOutput {
  std::string path;  // Decoded.
  std::string alias;
  Type schema;
  Chart chart;
  std::shared_ptr<Channel> channel;
};

struct JobProgress {
  Millis uptime = 0;
  bool finished = false;
  JobStatistics statistics;
};

/// A job, as one port shows it.
struct ServedJob {
  std::string name;
  std::string script;                     // With secrets masked.
  std::function<JobProgress()> progress;  // Any thread may call it.
  std::vector<ServedOutput> outputs;
};

}  // namespace trough
