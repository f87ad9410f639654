#pragma once

#include <atomic>

#include "operators/steps/row_store.h"

namespace trough {

/// Passes on the first rows of each batch.
class Limit final : public Operator, public Stage {
 public:
  Limit(size_t limit, size_t workers, Operator& next) : limit_(limit), kept_(workers), next_(next) {}

  void Push(const Chunk& rows, Worker& worker) override;
  bool WantsMore() const override { return seen_ < limit_; }
  bool Close(const Tick& tick, Executor& executor) override;

 private:
  size_t limit_;
  std::atomic<size_t> seen_ = 0;
  PerBatch<KeptRows> kept_;
  Operator& next_;
};

}  // namespace trough
