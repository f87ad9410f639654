#pragma once

#include "language/syntax/cursor.h"

namespace trough {

bool IsTypeName(std::string_view word);
bool ResemblesTypeName(std::string_view word);

/// `int`, `tuple(a:int)`, `{(a, b)}`, `map[long]` and so on.
Type ParseType(Cursor& cursor);

/// What follows AS: one field, or several in brackets. A field without a type is a bytearray.
std::vector<Field> ParseAsClause(Cursor& cursor);

/// Fields with commas between them, in a text apart from the script. An error calls that text `name`.
std::vector<Field> ParseFieldList(const std::string& name, const std::string& text);

}  // namespace trough
