#pragma once

#include <vector>

#include "language/syntax/parameters.h"
#include "language/syntax/tree.h"

namespace trough {

/// Throws ScriptError at the first mistake.
std::vector<syntax::Statement> Parse(const Script& script, Parameters parameters);

}  // namespace trough
