#pragma once

#include "operators/expression/expression.h"

namespace trough {

// The operators of a nested FOREACH. Each works on all the bags of a chunk at once, and gives null for a null bag.
// Conditions and keys are over the fields of the bag's tuples.

Expr KeepTuples(Expr bag, Expr condition);

/// Ties are broken by the tuples' other fields, since the order in a group's bag is a matter of chance.
Expr SortTuples(Expr bag, std::vector<Expr> keys, std::vector<bool> descending);

/// The first `count` tuples.
Expr LimitTuples(Expr bag, Expr count);

Expr DistinctTuples(Expr bag);
inline constexpr std::string_view kDistinctName = "DISTINCT";

/// A bag with two fields: each tuple of `left` beside each of `right`.
Expr PairTuples(Expr left, Expr right);

/// For bags whose tuples each hold a bag in `field`: a tuple for each tuple of that inner bag, which takes its place.
Expr UnnestTuples(Expr bag, size_t field);

/// Adds as keys the columns that are not keys yet.
void BreakTies(const Type& schema, std::vector<Expr>& keys, std::vector<bool>& descending);

}  // namespace trough
