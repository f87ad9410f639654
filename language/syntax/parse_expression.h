#pragma once

#include "language/syntax/cursor.h"

namespace trough {

syntax::Expression ParseExpression(Cursor& cursor);

/// An expression, or what may stand for several in a list: `*`, or a range such as `a .. c`.
syntax::Expression ParseListItem(Cursor& cursor);

/// A name that may have dots in it, as a Java class's has.
syntax::Name ParseDottedName(Cursor& cursor, std::string_view what);

}  // namespace trough
