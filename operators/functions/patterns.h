#pragma once

#include "operators/expression/expression.h"

namespace trough {

/// `text MATCHES pattern`: whether the pattern matches all of the text. Throws BindError.
Expr Matches(Expr text, Expr pattern);

}  // namespace trough
