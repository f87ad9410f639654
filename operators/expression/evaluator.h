#pragma once

#include <utility>

#include <boost/container/small_vector.hpp>

#include "operators/expression/expression.h"

namespace trough {

/// Computes expressions for the rows of one chunk, a column at a time. A part that several expressions share is
/// computed once. The results live in the scratch arena.
class Evaluator {
 public:
  Evaluator(const Chunk& input, Scratch& scratch) : input_(input), scratch_(scratch) {}

  /// For just the given rows of `outer`, which are in order. Only the columns that are read get gathered.
  Evaluator(Evaluator& outer, std::span<const Row> rows)
      : input_{.size = static_cast<Row>(rows.size())}, scratch_(outer.scratch_), outer_(&outer), rows_(rows) {}

  Column Evaluate(const Expr& expression);
  Chunk Evaluate(std::span<const Expr> expressions);

 private:
  Column Compute(const Expr& expression);
  Column Conditional(const Expression& expression);

  Chunk input_;
  Scratch& scratch_;
  Evaluator* outer_ = nullptr;
  std::span<const Row> rows_;
  boost::container::small_vector<std::pair<const Expression*, Column>, 4> shared_;
};

}  // namespace trough
