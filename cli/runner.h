#pragma once

#include <stop_token>

#include "cli/command.h"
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

  /// Throws ScriptError. The plan must not outlive the runner.
  Plan Compile(const Script& script, const CompileOptions& options);

  /// Runs the plan until it ends or is stopped, and gives the summary even if it fails. Throws RunError.
  void Run(const Plan& plan, const std::stop_token& stop);

  /// If the plans that have run left results on a port, keeps them there until stopped.
  void KeepServing(const std::stop_token& stop) const;

 private:
  JobSettings settings_;
  Network network_;
  ResultServer results_{network_};
  ConnectorRegistry connectors_;
};

}  // namespace trough
