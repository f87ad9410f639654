#pragma once

#include "language/plan/plan.h"

namespace trough {

/// If the node is a projection of a GROUP, perhaps through filters, and they all use the bag only inside aggregates,
/// puts an Aggregation below them in place of the GROUP.
void FuseAggregates(Node& node);

}  // namespace trough
