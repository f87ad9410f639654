#include "engine/runtime/timeline.h"

#include <utility>

namespace trough {

Timeline::Timeline(Flow flow, const Environment& environment)
    : environment_(environment), stages_(std::move(flow.stages)), outputs_(std::move(flow.outputs)) {
  for (Input& input : flow.inputs) {
    stream_ = input.load.batching.stream();
    scans_.push_back(std::make_unique<Scan>(std::move(input), environment));
  }
}

void Timeline::Start() {
  started_ = environment_.clock.Now();
  for (const auto& scan : scans_) scan->Start(started_);
  if (stream_) next_ = FirstOpen();
}

void Timeline::Stop() {
  for (const auto& scan : scans_) scan->Stop();
}

bool Timeline::Poll() {
  if (finished_) return false;
  bool worked = false;
  for (const auto& scan : scans_) worked |= scan->Poll();
  if (stream_) TickClosedBatches();
  if (!InputEnded()) return worked;
  if (!stream_) RunTick({.start = started_, .end = environment_.clock.Now()});
  for (Output* output : outputs_) output->sink().Close();
  finished_ = true;
  return true;
}

Millis Timeline::deadline() const {
  Millis deadline = kNever;
  for (const auto& scan : scans_) {
    if (stream_ && !scan->finished()) deadline = std::min(deadline, scan->batcher().deadline());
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

BatchId Timeline::FirstFilled() const {
  BatchId first = INT64_MAX;
  for (const auto& scan : scans_) {
    if (!scan->filled().empty()) first = std::min(first, *scan->filled().begin());
  }
  return first;
}

void Timeline::TickClosedBatches() {
  for (const BatchId open = FirstOpen();; ++next_) {
    const bool unstarted = next_ == kStaticBatch;  // Under event time, the first tick is that of the first rows.
    const BatchId batch = quiet_ || unstarted ? FirstFilled() : next_;
    if (batch >= open) return;
    next_ = batch;
    for (const auto& scan : scans_) scan->filled().erase(batch);
    RunTick(scans_.front()->batcher().TickOf(batch));
  }
}

void Timeline::RunTick(Tick tick) {
  tick.number = emitted_ + 1;
  bool rows = false;
  for (Stage* stage : stages_) rows |= stage->Close(tick, environment_.executor);
  for (Output* output : outputs_) rows |= output->Gather(tick.batch);
  if (std::exchange(quiet_, !rows) && !rows) return;
  for (Output* output : outputs_) output->Emit(tick);
  ++emitted_;
}

}  // namespace trough
