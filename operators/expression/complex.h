#pragma once

#include "operators/expression/expression.h"

namespace trough {

// Making tuples, bags and maps, and taking them apart. Operands of the wrong type throw BindError.

/// The tuple is open if a field is spread.
Expr MakeTuple(std::span<const Named> fields);

/// A bag with a tuple for each item; an item that is no tuple gets one of its own.
Expr MakeBag(std::span<const Named> items);

/// A map from keys and values in turn.
Expr MakeMap(std::vector<Expr> entries);

/// The columns of rows with this schema, with their names.
std::vector<Named> ColumnsOf(const Type& schema);

/// A field of a tuple. If the tuple's fields are unknown, it is untyped, and null where the tuple is too short.
Expr FieldOf(Expr tuple, size_t index);

/// An open tuple without its first `skipped` fields.
Expr FieldsFrom(Expr tuple, size_t skipped);

/// `container#key`: a map's value, or the item of a JSON array at a position from 0.
Expr Lookup(Expr container, Expr key);

/// The value as a bag, for `user`: an untyped one is cast.
Expr AsBag(Expr value, std::string_view user);

/// A bag with `fields` computed for each tuple of `bag`.
Expr EachTuple(Expr bag, std::span<const Named> fields);

/// What FLATTEN makes rows of: a bag as it is, a map's (key, value) pairs, or the items of an untyped array.
Expr BagToFlatten(Expr value);

}  // namespace trough
