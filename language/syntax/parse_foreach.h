#pragma once

#include "language/syntax/cursor.h"

namespace trough {

/// What follows FOREACH, with its nested block if it has one.
syntax::Foreach ParseForeach(Cursor& cursor);

std::vector<syntax::SortKey> ParseSortKeys(Cursor& cursor);

}  // namespace trough
