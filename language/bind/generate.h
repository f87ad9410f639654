#pragma once

#include <span>

#include "language/bind/expression_binder.h"
#include "language/plan/plan.h"

namespace trough {

/// The steps of a GENERATE over `input`. With no bag to flatten, that is one projection. Otherwise a projection
/// computes the items, each bag is unnested in turn, and a last projection spreads the tuples.
NodePtr BindGenerate(std::span<const syntax::GenerateItem> items, const ExpressionBinder& binder, const NodePtr& input,
                     const std::string& alias);

/// A projection of `input` to these fields. If one of them is spread, the schema is unknown.
NodePtr ProjectTo(const NodePtr& input, std::span<const Named> fields, const std::string& alias);

}  // namespace trough
