#pragma once

#include <span>

#include "language/bind/expression_binder.h"
#include "language/plan/plan.h"

namespace trough {

/// What a GENERATE computes. With no bag to flatten, that is just `fields`. Otherwise it computes `values`, unnests the
/// bags among them in turn, and computes `fields` from the columns that then result.
struct Generation {
  std::vector<Named> values;
  std::vector<size_t> unnested;
  std::vector<Named> fields;
};

Generation BindGenerate(std::span<const syntax::GenerateItem> items, const ExpressionBinder& binder);

/// The steps that do it for the rows of `input`.
NodePtr Generate(const Generation& generation, NodePtr input, const std::string& alias);

/// A projection of `input` to these fields. If one of them is spread, the schema is unknown.
NodePtr ProjectTo(const NodePtr& input, std::span<const Named> fields, const std::string& alias);

/// The fields that FLATTEN makes of a tuple, with its name before theirs. `declared` is how many an open one has, if AS
/// says so.
std::vector<Named> Spread(const Named& tuple, size_t declared = 0);

}  // namespace trough
