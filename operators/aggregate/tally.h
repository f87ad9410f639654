#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "operators/aggregate/accumulators.h"

namespace trough {

using Aggregates = std::vector<std::shared_ptr<const Aggregate>>;

/// For each group, or each entry of a pane: how many rows it stands for, and the state of every aggregate.
struct Tally {
  explicit Tally(const Aggregates& aggregates) {
    for (const auto& aggregate : aggregates) states.push_back(aggregate->make());
  }

  std::vector<int64_t> rows;
  std::vector<std::unique_ptr<Accumulators>> states;
};

/// What some rows of one batch add to their groups.
struct Pane {
  explicit Pane(const Aggregates& aggregates) : tally(aggregates) {}

  /// Moves the given groups of `from` to the end of this pane.
  void Take(Tally& from, GroupIds groups) {
    const size_t at = ids.size();
    ids.insert(ids.end(), groups.begin(), groups.end());
    tally.rows.resize(ids.size());
    for (size_t i = 0; i < groups.size(); ++i) tally.rows[at + i] = std::exchange(from.rows[groups[i]], 0);
    for (size_t i = 0; i < from.states.size(); ++i) from.states[i]->MoveTo(groups, *tally.states[i], at);
    ++takes;
  }

  std::vector<GroupId> ids;
  Tally tally;
  size_t takes = 0;  // A group stands in the pane this many times at most.
};

}  // namespace trough
