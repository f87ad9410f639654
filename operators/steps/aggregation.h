#pragma once

#include <optional>
#include <vector>

#include "engine/runtime/operator.h"
#include "operators/aggregate/sliding_groups.h"
#include "operators/expression/expression.h"

namespace trough {

struct AggregationSpec {
  /// Only the groups that are among the first `limit` by one aggregate, or tie with them, will be wanted.
  struct Leaders {
    size_t aggregate;
    bool descending;
    size_t limit;
  };

  std::vector<Expr> keys;
  Aggregates aggregates;
  std::vector<Expr> inputs;  // One for each aggregate.
  int64_t window = 1;
  std::optional<Leaders> leaders;
};

/// GROUP with its aggregates, on the fast path, and DISTINCT: its rows are the keys followed by the aggregates. It
/// builds no bags. Each worker folds rows into partials of its own, and at a tick each partition of the keys slides its
/// window by one pane.
class Aggregation final : public Operator, public Stage {
 public:
  Aggregation(AggregationSpec spec, size_t workers, Operator& next);

  void Push(const Chunk& rows, Worker& worker) override;
  bool Close(const Tick& tick, Executor& executor) override;
  Holding holding() const override { return HoldingOf(spec_.window, live_ > 0); }

 private:
  void Emit(const SlidingGroups& groups, Worker& worker) const;
  GroupIds Contenders(const SlidingGroups& groups, GroupIds ids, uint64_t& worst, Arena& arena) const;

  AggregationSpec spec_;
  std::vector<Type> key_types_;
  std::vector<Folder> folders_;           // By worker.
  std::deque<SlidingGroups> partitions_;  // As many.
  size_t live_ = 0;
  Operator& next_;
};

}  // namespace trough
