#pragma once

#include "language/plan/plan.h"

namespace trough {

/// Works out, from the outputs down to the loaders, which columns, fields and keys of each node are read, and drops the
/// expressions whose results are not.
void AnalyzeDemand(const Plan& plan);

/// What a node reads of one input, by column, given its own demand.
Demand DemandOn(const Node& node, size_t input);

/// What a LOAD's decoder must supply, by field.
Demand LoaderDemand(const Node& load);

}  // namespace trough
