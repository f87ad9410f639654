#pragma once

#include <atomic>

#include "operators/expression/expression.h"
#include "operators/steps/row_store.h"

namespace trough {

/// Passes on the first rows of each batch.
class Limit final : public Operator, public Stage {
 public:
  /// `count` is a long that reads no column.
  Limit(Expr count, size_t workers, Operator& next) : count_(std::move(count)), kept_(workers), next_(next) {}

  void Push(const Chunk& rows, Worker& worker) override;
  bool WantsMore() const override { return seen_ < limit_; }
  bool Close(const Tick& tick, Executor& executor) override;

 private:
  Expr count_;
  std::atomic<size_t> limit_ = SIZE_MAX;
  std::atomic<size_t> seen_ = 0;
  PerBatch<KeptRows> kept_;
  Operator& next_;
};

}  // namespace trough
