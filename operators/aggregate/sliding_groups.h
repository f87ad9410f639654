#pragma once

#include <deque>
#include <vector>

#include "operators/aggregate/folder.h"

namespace trough {

/// The groups of one partition of the keys, aggregated over a window. A tick adds the panes of one batch and removes
/// those of another, so its cost does not depend on the window's length. One thread uses it at a time.
class alignas(kCacheLine) SlidingGroups {
 public:
  explicit SlidingGroups(const Aggregates& aggregates) : aggregates_(aggregates), tally_(aggregates) {}

  /// Removes the batches before `oldest`.
  void Expire(BatchId oldest);

  /// Adds what the workers folded for batches that are newer than all before. Only if they `expire` are the panes kept.
  void Add(std::vector<WorkerPane> panes, bool expire, Arena& arena);

  /// Frees the groups that have left the window, once they have cost about as much as doing so will.
  void Tidy(Arena& arena);

  /// The ids are below `size()`. Those of the groups that hold rows are *live*.
  size_t size() const { return keys_.size(); }
  size_t live() const { return live_; }
  GroupIds LiveIds(Range ids, Arena& arena) const;

  /// The encoded keys of some groups, and their results for one aggregate.
  Column Keys(GroupIds ids, Arena& arena) const { return keys_.Keys(ids, arena); }
  Column Results(size_t aggregate, GroupIds ids, Arena& arena) const {
    return tally_.states[aggregate]->Finish(ids, tally_.rows, arena);
  }

 private:
  struct BatchPane {
    BatchId batch;
    Pane pane;
  };

  void Translate(WorkerPane& folded, Arena& arena);
  Pane Condense(const Pane& pane) const;

  const Aggregates& aggregates_;
  KeyTable keys_;
  Tally tally_;
  uint32_t epoch_ = 1;
  size_t live_ = 0;

  std::deque<BatchPane> panes_;
  size_t stacked_ = 0;  // How many of the oldest panes are on the older stack.
  size_t entries_ = 0;  // In all panes.
  size_t waste_ = 0;    // The dead groups of each tick since the last tidying, summed.
};

}  // namespace trough
