#pragma once

#include "language/syntax/cursor.h"

namespace trough {

// Each begins after its keyword.

syntax::StreamThrough ParseStream(Cursor& cursor);

/// DEFINE, where a command in back quotes follows the name.
syntax::DefineCommand ParseDefineCommand(Cursor& cursor);

syntax::Register ParseRegister(Cursor& cursor);

}  // namespace trough
