#pragma once

#include "language/syntax/cursor.h"

namespace trough {

/// A relational operator with its clauses: what follows `alias =`.
syntax::Relation ParseRelation(Cursor& cursor);

syntax::Input ParseInput(Cursor& cursor);

/// `USING Loader('argument', ...)`, if it is there.
syntax::UsingClause ParseUsing(Cursor& cursor);

}  // namespace trough
