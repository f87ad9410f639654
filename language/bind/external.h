#pragma once

#include "engine/base/error.h"
#include "language/bind/relation.h"

namespace trough {

/// Adds the functions of a Python file to `names`, which takes running it; or notes a jar. Throws ScriptError.
void RegisterLibrary(const syntax::Register& library, Names& names);

/// The error for a call of a function that is neither built in nor registered.
BindError UnknownFunction(const std::string& name, const Names& names);

}  // namespace trough
