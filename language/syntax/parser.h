#pragma once

#include <vector>

#include "language/syntax/parameters.h"
#include "language/syntax/tree.h"

namespace trough {

/// Adds the script's parameters and macros to `declarations`. Throws ScriptError at the first mistake.
std::vector<syntax::Statement> Parse(const Script& script, Declarations& declarations);

}  // namespace trough
