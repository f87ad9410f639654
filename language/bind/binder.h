#pragma once

#include <span>

#include "language/plan/plan.h"
#include "language/syntax/tree.h"

namespace trough {

/// Checks a script and turns it into a plan on the general path. Opens nothing. Throws ScriptError.
Plan Bind(std::span<const syntax::Statement> statements, Catalog& catalog);

}  // namespace trough
