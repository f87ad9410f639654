#pragma once

#include <memory>
#include <vector>

#include "engine/runtime/scan.h"

namespace trough {

/// A running Flow: it polls the flow's inputs, and ticks each batch once all of them have closed it.
class Timeline {
 public:
  Timeline(Flow flow, const Environment& environment);

  const std::vector<std::unique_ptr<Scan>>& scans() const { return scans_; }
  const std::vector<Output*>& outputs() const { return outputs_; }

  void Start();
  void Stop();

  /// Does a round of each input and the ticks that are then due. False if there was no input to work on.
  bool Poll();

  bool finished() const { return finished_; }

  /// When a tick may next be due if nothing arrives, or kNever.
  Millis deadline() const;

 private:
  bool InputEnded() const;
  BatchId FirstOpen() const;
  BatchId FirstFilled() const;
  void TickClosedBatches();
  void RunTick(Tick tick);

  Environment environment_;
  std::vector<std::unique_ptr<Scan>> scans_;
  std::vector<Stage*> stages_;
  std::vector<Output*> outputs_;
  bool stream_ = false;

  Millis started_ = 0;
  BatchId next_ = kStaticBatch;
  uint64_t emitted_ = 0;
  bool quiet_ = false;  // Every window was empty at the last tick, so more empty batches would change nothing.
  bool finished_ = false;
};

}  // namespace trough
