#include "cli/runner.h"

#include "cli/signals.h"
#include "cli/summary.h"
#include "connectors/builtin.h"
#include "engine/base/log.h"
#include "engine/runtime/job.h"

namespace trough {

Runner::Runner(const JobSettings& settings) : settings_(settings), network_({.listen = settings.listen}) {
  RegisterLocalConnectors(connectors_);
  RegisterNetworkConnectors(connectors_, network_);
  results_.Register(connectors_);
}

Plan Runner::Compile(const Script& script, const CompileOptions& options) {
  return trough::Compile(script, options, connectors_);
}

void Runner::Run(const Plan& plan, const std::stop_token& stop) {
  const SystemClock clock;
  const std::unique_ptr<Job> job = MakeJob(plan, {settings_.threads, clock, settings_.rejects_path});
  const std::stop_callback on_stop(stop, [&] { job->Stop(); });
  try {
    job->Run();
  } catch (...) {
    LogSummary(job->Statistics());
    throw;
  }
  LogSummary(job->Statistics());
}

void Runner::KeepServing(const std::stop_token& stop) const {
  if (!results_.serving() || stop.stop_requested()) return;
  LogInfo("the script has finished; its results are served until Ctrl-C");
  WaitForStop(stop);
}

}  // namespace trough
