#pragma once

#include <deque>

#include "engine/data/demand.h"
#include "operators/steps/row_store.h"

namespace trough {

/// The general path of WINDOW: keeps the rows of the last batches, and pushes all of them again at every tick, into an
/// operator that knows nothing of windows. With a length of one, it holds rows back until its turn in the tick.
class Window final : public Operator, public Stage {
 public:
  Window(int64_t batches, Demand demand, size_t workers, Operator& next)
      : batches_(batches), demand_(std::move(demand)), kept_(workers), next_(next) {}

  void Push(const Chunk& rows, Worker& worker) override;
  bool Close(const Tick& tick, Executor& executor) override;
  Holding holding() const override { return HoldingOf(batches_, !panes_.empty()); }

 private:
  int64_t batches_;
  Demand demand_;
  PerBatch<KeptRows> kept_;
  std::deque<std::pair<BatchId, Table>> panes_;
  Operator& next_;
};

}  // namespace trough
