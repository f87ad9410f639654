#pragma once

#include <vector>

#include "engine/data/demand.h"
#include "engine/runtime/operator.h"
#include "operators/expression/expression.h"

namespace trough {

/// An operator that passes rows on as they come, in their order, and keeps nothing.
class RowWise : public Operator {
 public:
  explicit RowWise(Operator& next) : next_(next) {}
  bool WantsMore() const final { return next_.WantsMore(); }

 protected:
  Operator& next() const { return next_; }

 private:
  Operator& next_;
};

/// Computes new columns: FOREACH without FLATTEN.
class Project final : public RowWise {
 public:
  Project(std::vector<Expr> columns, Operator& next) : RowWise(next), columns_(std::move(columns)) {}
  void Push(const Chunk& rows, Worker& worker) override;

 private:
  std::vector<Expr> columns_;
};

/// Keeps the rows for which a condition is true; null counts as false. Each operand of an AND is computed only for the
/// rows that those before it kept, and only the columns in `demand` are gathered.
class Filter final : public RowWise {
 public:
  Filter(const Expr& condition, Demand demand, Operator& next);
  void Push(const Chunk& rows, Worker& worker) override;

 private:
  void AddConditions(const Expr& condition);

  std::vector<Expr> conditions_;
  Demand demand_;
};

/// Gives a row for each tuple of a bag, with that tuple in the bag's place. An empty bag gives no row, and a null bag
/// gives one with a null tuple.
class Unnest final : public RowWise {
 public:
  Unnest(size_t column, Operator& next) : RowWise(next), column_(column) {}
  void Push(const Chunk& rows, Worker& worker) override;

 private:
  Chunk Expand(const Chunk& rows, Row size, Arena& arena) const;

  size_t column_;
};

}  // namespace trough
