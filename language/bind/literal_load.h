#pragma once

#include <string>

#include "language/plan/plan.h"

namespace trough {

/// A static relation of one row with one chararray.
NodePtr LoadLiteral(const std::string& text);

}  // namespace trough
