#pragma once

#include <span>
#include <string>

namespace trough {

/// The field delimiter that the first of `arguments` gives, or a tab. As in Pig, it is one byte, or the text of an
/// escape for one: \t, \n, \xHH or \uHHHH. Throws BindError.
char ParseDelimiter(std::span<const std::string> arguments);

}  // namespace trough
