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
  static constexpr BatchId kNotDue = INT64_MAX;

  /// A running Cadence.
  struct Beat : Cadence {
    int64_t period = 1;
    BatchId due = kNotDue;
    bool fresh = false;  // Rows have come its way since its last tick.
    bool quiet = false;  // Nothing was left to change at its last tick, so it rests until it is fresh.
    Stage::Holding holding = Stage::Holding::kNothing;
    Tick latest{.number = 0};
  };

  bool InputEnded() const;
  BatchId FirstOpen() const;
  void TickClosedBatches();
  void TickOnceMore(BatchId end);
  void TickBeat(Beat& beat, bool last);
  bool CloseStages(Beat& beat, const Tick& tick) const;
  Tick TickOf(const Beat& beat) const;

  Environment environment_;
  std::vector<std::unique_ptr<Scan>> scans_;
  std::vector<Beat> beats_;  // By period, from 1.
  std::vector<Output*> outputs_;
  BatchRule rule_;

  Millis started_ = 0;
  BatchId first_ = kStaticBatch;
  bool finished_ = false;
};

}  // namespace trough
