#pragma once

#include "language/plan/plan.h"

namespace trough {

/// Moves what it can from the general path to the fast one. No result changes.
void Optimize(Plan& plan);

}  // namespace trough
