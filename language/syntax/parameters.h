#pragma once

#include <map>
#include <memory>
#include <string>

#include "language/source.h"

namespace trough {

using Parameters = std::map<std::string, std::string>;

/// Replaces each `$name` and `${name}` outside comments, in strings too, as plain text. `$0` is no parameter, and `\$`
/// is a dollar sign. Lines with %declare and %default add to `parameters`. Throws ScriptError.
std::shared_ptr<const SourceText> Preprocess(const Script& script, Parameters& parameters);

}  // namespace trough
