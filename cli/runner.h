#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <stop_token>

#include "cli/command.h"
#include "cli/jobs/job_entry.h"
#include "connectors/registry.h"
#include "connectors/transports/network.h"
#include "language/compile.h"
#include "web/results.h"

namespace trough {

/// The one place that wires the language, the engine, the connectors and the result server together. Nothing is opened
/// and no thread starts before a plan is run.
class Runner {
 public:
  explicit Runner(const JobSettings& settings);

  /// For a command that has connectors of its own.
  ConnectorRegistry& connectors() { return connectors_; }

  /// All that a script may name.
  Catalog& catalog() { return results_; }

  /// Throws ScriptError. The plan must not outlive the runner.
  Plan Compile(const Script& script, const CompileOptions& options);

  /// Runs the plan until it ends or is stopped, and gives the summary even if it fails. From now on `trough list` shows
  /// the job under the name of its `script`. Throws RunError.
  void Run(const std::string& script, const Plan& plan, const std::stop_token& stop);

  /// If the plans that have run left results on a port, keeps them there until stopped.
  void KeepServing(const std::stop_token& stop) const;

 private:
  /// A job that cannot be entered in the registry runs all the same.
  void Enlist(const std::string& script, const std::stop_token& stop);

  /// Makes `job` the one whose figures are listed. Null keeps the last figures of the one before.
  void Watch(const Job* job);

  // Any thread may ask these.
  JobProgress Progress() const;
  JobStatus Status(const std::string& script) const;

  JobSettings settings_;
  Network network_;
  ConnectorRegistry connectors_;

  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  mutable std::mutex mutex_;
  const Job* running_ = nullptr;
  JobStatistics last_statistics_;

  // These two come last, as their threads read the rest.
  ResultServer results_;
  std::optional<JobEntry> entry_;
};

}  // namespace trough
