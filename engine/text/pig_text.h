#pragma once

#include <string>
#include <string_view>

#include "engine/data/value.h"

namespace trough {

// Pig's notation for values: (a,b) is a tuple, {(a),(b)} a bag and [k#v] a map. Nothing is quoted, and null is nothing.

void AppendText(const Value& value, std::string& out);

/// The same text, kept in `arena`.
std::string_view TextOf(const Value& value, Arena& arena);

/// Reads a tuple, bag or map, whose innermost values are the raw bytes of `text`. Null if it is none of these.
Value ParseComplex(std::string_view text, Arena& arena);

}  // namespace trough
