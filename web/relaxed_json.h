#pragma once

#include <string>
#include <string_view>

namespace trough {

/// Rewrites an object in JavaScript's notation as JSON: keys without quotes, strings in single quotes, a comma before a
/// closing bracket, and numbers such as .5. What is wrong in both stays wrong. Throws BindError if it is nested deeply.
std::string ToStrictJson(std::string_view text);

}  // namespace trough
