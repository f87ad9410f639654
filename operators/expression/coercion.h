#pragma once

#include <optional>

#include "operators/expression/expression.h"

namespace trough {

/// The type in which two values meet, as the branches of a bincond or the keys of a join do: the wider number, or the
/// typed one's type if the other is untyped. None if Pig would refuse, as for text and a number.
std::optional<Type> CommonType(const Type& a, const Type& b);

/// A cast that a script asks for. Throws BindError if Pig has no such cast.
Expr CheckedCast(Expr value, const Type& type);

/// The value as a boolean. Throws BindError, naming `user`, if it is of another type.
Expr AsCondition(Expr value, std::string_view user);

/// An untyped number as a long; null if it has a fraction.
Expr WholeNumber(Expr value);

}  // namespace trough
