#include <fmt/core.h>

#include "cli/command.h"
#include "cli/signals.h"
#include "cli/streamgen/pump.h"
#include "cli/streamgen/replay.h"
#include "engine/base/log.h"

namespace trough {

void Execute(const StreamgenCommand& command) {
  const std::stop_token stop = StopOnSignal();
  const auto generator = MakeGenerator(command.kind, command.seed, command.format);
  const auto target = OpenTarget(command.target);
  Pacer pacer(command.pace);
  Pump(*generator, pacer, *target, stop);
  LogInfo(fmt::format("generated {} records in {:.2f} s", pacer.records(), pacer.ElapsedSeconds()));
}

void Execute(const ReplayCommand& command) { Replay(command.recording, command.pace, command.target, StopOnSignal()); }

}  // namespace trough
