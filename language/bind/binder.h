#pragma once

#include <span>

#include "language/bind/relation.h"

namespace trough {

/// Checks a script and turns it into a plan on the general path. What it defines is added to `names`.
/// Opens no input or output. Throws ScriptError.
Plan Bind(std::span<const syntax::Statement> statements, Names& names, Catalog& inputs, Catalog& outputs);

}  // namespace trough
