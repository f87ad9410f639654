#pragma once

#include <string>

#include "language/plan/plan.h"

namespace trough {

/// A line for each step, in the order in which rows flow, with secrets masked.
std::string Explain(const Plan& plan);

}  // namespace trough
