#pragma once

#include "language/syntax/cursor.h"

namespace trough {

bool IsTypeName(std::string_view word);
bool ResemblesTypeName(std::string_view word);

/// `int`, `tuple(a:int)`, `{(a, b)}`, `map[long]` and so on.
Type ParseType(Cursor& cursor);

/// What follows AS: one field, or several in brackets. A field without a type is a bytearray.
std::vector<Field> ParseAsClause(Cursor& cursor);

}  // namespace trough
