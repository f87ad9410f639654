#pragma once

#include "language/syntax/cursor.h"

namespace trough {

/// A relational operator with its clauses: what follows `alias =`.
syntax::Relation ParseRelation(Cursor& cursor);

/// An alias, `@` for the latest relation, or a relation in brackets.
syntax::Input ParseInput(Cursor& cursor);

/// `USING Loader('argument', ...)`, if it is there.
syntax::UsingClause ParseUsing(Cursor& cursor);

/// `Name('argument', ...)`, where the brackets may be left out.
syntax::UsingClause ParseConstructor(Cursor& cursor);

}  // namespace trough
