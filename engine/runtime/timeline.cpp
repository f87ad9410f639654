#include "engine/runtime/timeline.h"

#include <utility>

namespace trough {

using Holding = Stage::Holding;

Timeline::Timeline(Flow flow, const Environment& environment) : environment_(environment) {
  for (auto& [period, cadence] : flow.cadences) {
    outputs_.insert(outputs_.end(), cadence.outputs.begin(), cadence.outputs.end());
    beats_.push_back({std::move(cadence), period});
  }
  for (Input& input : flow.inputs) {
    rule_ = input.load.batching;
    scans_.push_back(std::make_unique<Scan>(std::move(input), environment));
  }
}

void Timeline::Start() {
  started_ = environment_.clock.Now();
  for (const auto& scan : scans_) scan->Start(started_);
  if (!rule_.stream() || rule_.event_time) return;  // Under event time, the first tick is that of the first rows.
  for (Beat& beat : beats_) beat.due = NextTick(FirstOpen(), beat.period);
}

void Timeline::Stop() {
  for (const auto& scan : scans_) scan->Stop();
}

bool Timeline::Poll() {
  if (finished_) return false;
  bool worked = false;
  for (const auto& scan : scans_) worked |= scan->Poll();
  if (rule_.stream()) TickClosedBatches();
  if (!InputEnded()) return worked;
  if (!rule_.stream()) {
    const Tick tick{.start = started_, .end = environment_.clock.Now()};
    CloseStages(beats_.front(), tick);
    for (Output* output : outputs_) output->Emit(tick);
  }
  for (Output* output : outputs_) output->sink().Close();
  finished_ = true;
  return true;
}

Millis Timeline::deadline() const {
  Millis deadline = kNever;
  for (const auto& scan : scans_) {
    if (rule_.stream() && !scan->finished()) deadline = std::min(deadline, scan->batcher().deadline());
  }
  return deadline;
}

bool Timeline::InputEnded() const { return std::ranges::all_of(scans_, &Scan::finished); }

/// An input that has ended holds no batch open. Once all have, the stream ends after its last rows.
BatchId Timeline::FirstOpen() const {
  BatchId open = INT64_MAX;
  BatchId end = kStaticBatch;
  for (const auto& scan : scans_) {
    if (!scan->finished()) open = std::min(open, scan->batcher().open());
    end = std::max({end, scan->batcher().open(), scan->filled().empty() ? end : *scan->filled().rbegin() + 1});
  }
  return InputEnded() ? end : open;
}

void Timeline::TickClosedBatches() {
  const BatchId open = FirstOpen();
  for (Beat& base = beats_.front();;) {
    for (const auto& scan : scans_) {
      if (!scan->filled().empty() && *scan->filled().begin() < open)
        base.due = std::min(base.due, *scan->filled().begin());
    }
    Beat& beat = *std::ranges::min_element(beats_, {}, &Beat::due);
    if (beat.due >= open) break;
    for (const auto& scan : scans_) base.fresh |= scan->filled().erase(beat.due) != 0;
    TickBeat(beat, InputEnded() && beat.due == open - 1);
  }
  if (InputEnded()) TickOnceMore(open);
}

/// Brings out a partial slide, and open sessions.
void Timeline::TickOnceMore(BatchId end) {
  for (Beat& beat : beats_) {
    if (!beat.fresh && beat.holding != Holding::kUnemitted) continue;
    beat.due = std::min(beat.due, NextTick(end, beat.period));
    TickBeat(beat, true);
  }
}

void Timeline::TickBeat(Beat& beat, bool last) {
  Tick tick = TickOf(beat);
  tick.last = last;
  if (first_ == kStaticBatch) first_ = tick.batch;
  environment_.executor.SetFirstBatch(first_);
  const bool owed = beat.holding == Holding::kUnemitted;
  const bool rows = CloseStages(beat, tick);

  // Rows that come only from static relations make no news. Nor does an endless window while event time jumps.
  const bool news = rows && (beat.fresh || owed);
  const bool settled = beat.holding == Holding::kNothing || (beat.holding == Holding::kForever && rule_.event_time);
  const bool quiet = settled && !news;
  for (Beat& slower : beats_) {
    if (slower.period == beat.period || slower.period % beat.period != 0 || (quiet && !beat.fresh)) continue;
    slower.fresh = true;
    slower.due = std::min(slower.due, NextTick(tick.batch, slower.period));
  }
  beat.fresh = false;
  beat.due = quiet ? kNotDue : tick.batch + beat.period;
  if (std::exchange(beat.quiet, quiet) && quiet) return;
  for (Output* output : beat.outputs) output->Emit(tick);
  beat.latest = tick;
}

bool Timeline::CloseStages(Beat& beat, const Tick& tick) const {
  bool rows = false;
  beat.holding = Holding::kNothing;
  for (Stage* stage : beat.stages) {
    rows |= stage->Close(tick, environment_.executor);
    beat.holding = std::max(beat.holding, stage->holding());
  }
  for (Output* output : beat.outputs) rows |= output->Gather(tick.batch);
  return rows;
}

Tick Timeline::TickOf(const Beat& beat) const {
  Tick tick = scans_.front()->batcher().TickOf(beat.due);
  tick.number = beat.latest.number + 1;
  if (rule_.time_only()) {
    tick.start = tick.end - beat.period * rule_.millis;
  } else if (beat.period > 1) {
    tick.start = beat.latest.number == 0 ? started_ : beat.latest.end;
  }
  return tick;
}

}  // namespace trough
