#include "operators/steps/aggregation.h"

#include "operators/expression/evaluator.h"
#include "operators/keys/key_encoding.h"
#include "operators/keys/sorter.h"
#include "operators/steps/sort.h"

namespace trough {

Aggregation::Aggregation(AggregationSpec spec, size_t workers, Operator& next) : spec_(std::move(spec)), next_(next) {
  for (const Expr& key : spec_.keys) key_types_.push_back(key->type);
  folders_.reserve(workers);
  for (size_t i = 0; i < workers; ++i) {
    folders_.emplace_back(spec_.aggregates, workers);
    partitions_.emplace_back(spec_.aggregates);
  }
}

void Aggregation::Push(const Chunk& rows, Worker& worker) {
  Evaluator evaluator(rows, worker);
  const Column keys = EncodeKeys(evaluator.Evaluate(spec_.keys), worker.arena);
  folders_[worker.index].Fold(keys, evaluator.Evaluate(spec_.inputs), worker.batch, worker.arena);
}

bool Aggregation::Close(const Tick& tick, Executor& executor) {
  std::vector<std::vector<WorkerPane>> panes(partitions_.size());
  const bool expire = tick.batch != kStaticBatch && spec_.window != kEndless;
  const BatchId oldest = expire ? tick.batch - spec_.window + 1 : kStaticBatch;
  for (Folder& folder : folders_) folder.TakePanes(oldest, tick.batch, panes);
  size_t work = 0;
  for (size_t partition = 0; partition < partitions_.size(); ++partition) {
    work += partitions_[partition].size();
    for (const WorkerPane& folded : panes[partition]) work += folded.pane.ids.size();
  }

  const size_t tasks = work < kChunkRows ? 1 : partitions_.size();
  executor.ForEach(tasks, tick.batch, [&](size_t task, Worker& worker) {
    for (size_t partition = task; partition < partitions_.size(); partition += tasks) {
      SlidingGroups& groups = partitions_[partition];
      groups.Expire(oldest);
      groups.Add(std::move(panes[partition]), expire, worker.arena);
      groups.Tidy(worker.arena);
      Emit(groups, worker);
    }
  });

  live_ = 0;
  for (const SlidingGroups& groups : partitions_) live_ += groups.live();
  for (Folder& folder : folders_) folder.ForgetKeysBeyond(live_);
  if (tick.batch == kStaticBatch) {
    folders_.clear();
    partitions_.clear();
  }
  return live_ > 0;
}

void Aggregation::Emit(const SlidingGroups& groups, Worker& worker) const {
  Arena& arena = worker.arena;
  uint64_t worst = UINT64_MAX;
  for (Row begin = 0; begin < groups.size(); begin += kChunkRows) {
    const ArenaScope scope(arena);
    GroupIds ids = groups.LiveIds({begin, std::min(kChunkRows, static_cast<Row>(groups.size()) - begin)}, arena);
    if (spec_.leaders) ids = Contenders(groups, ids, worst, arena);
    if (ids.empty()) continue;
    const std::span<Column> columns = arena.Allocate<Column>(key_types_.size() + spec_.aggregates.size());
    std::ranges::copy(DecodeKeys(groups.Keys(ids, arena), key_types_, worker).columns, columns.begin());
    for (size_t i = 0; i < spec_.aggregates.size(); ++i) columns[key_types_.size() + i] = groups.Results(i, ids, arena);
    next_.Push({static_cast<Row>(ids.size()), columns}, worker);
  }
}

GroupIds Aggregation::Contenders(const SlidingGroups& groups, GroupIds ids, uint64_t& worst, Arena& arena) const {
  const auto [aggregate, descending, limit] = *spec_.leaders;
  const auto prefixes = SortPrefixes(groups.Results(aggregate, ids, arena), descending, arena);
  const std::span<const Row> places = AmongSmallest(prefixes, limit, worst, arena);
  const std::span<GroupId> contenders = arena.Allocate<GroupId>(places.size());
  std::ranges::transform(places, contenders.begin(), [&](Row place) { return ids[place]; });
  return contenders;
}

}  // namespace trough
