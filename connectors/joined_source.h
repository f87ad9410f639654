#pragma once

#include <vector>

#include "connectors/transport.h"

namespace trough {

/// The locations of one LOAD as one input, which ends when they all have. Live ones flow side by side. The others are
/// read one after another, so that their rows come in the same order in every run.
InputPlan JoinInputs(std::vector<InputPlan> inputs);

}  // namespace trough
