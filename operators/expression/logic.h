#pragma once

#include <string_view>

#include "operators/expression/expression.h"

namespace trough {

// Conditions, in Pig's three-valued logic. Operands of the wrong type throw BindError.

/// `left op right` for one of == != < <= > >=.
Expr Comparison(std::string_view op, Expr left, Expr right);

Expr And(Expr left, Expr right);
Expr Or(Expr left, Expr right);
Expr Not(Expr value);
Expr IsNull(Expr value);

/// `condition ? yes : no`, which is null where the condition is.
Expr Conditional(Expr condition, Expr yes, Expr no);

inline constexpr std::string_view kAndName = "AND";
inline constexpr std::string_view kIsNullName = "ISNULL";

}  // namespace trough
