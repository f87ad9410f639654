#include "operators/steps/group.h"

#include <array>
#include <numeric>

#include "operators/expression/evaluator.h"
#include "operators/keys/grouped_rows.h"
#include "operators/keys/key_encoding.h"

namespace trough {

Group::Group(std::vector<Expr> keys, Type schema, Demand demand, size_t workers, Operator& next)
    : keys_(std::move(keys)), schema_(std::move(schema)), demand_(std::move(demand)), kept_(workers), next_(next) {
  for (const Expr& key : keys_) key_types_.push_back(key->type);
}

void Group::Push(const Chunk& rows, Worker& worker) {
  const std::array columns = {EncodeKeys(Evaluator(rows, worker).Evaluate(keys_), worker.arena),
                              RowsAsTuples(schema_.open() ? rows : Prune(rows, demand_, worker.arena), schema_)};
  kept_.For(worker).Add({rows.size, columns}, worker.sequence);
}

bool Group::Close(const Tick& tick, Executor& executor) {
  const Table table = Assemble(kept_.Take(tick.batch));
  if (table.chunks.empty()) return false;
  Arena arena;
  const Chunk all = Concatenate(table.chunks, arena);
  const GroupedRows grouped(all.columns[0]);

  ForEachRange(grouped.ranges.size(), tick, executor, [&](Range groups, Worker& worker) {
    const std::span<uint32_t> group_ids = worker.arena.Allocate<uint32_t>(groups.size);
    std::iota(group_ids.begin(), group_ids.end(), groups.begin);
    const std::span<Range> ranges =
        worker.arena.CopyOf<Range>(std::span(grouped.ranges).subspan(groups.begin, groups.size));
    const Row first = ranges.front().begin;
    for (Range& range : ranges) range.begin -= first;
    const std::span<const Row> members =
        std::span(grouped.order).subspan(first, ranges.back().begin + ranges.back().size);

    const Column bags = MakeBagColumn(ranges, Take(all.columns[1], members, worker.arena), nullptr, worker.arena);
    const Chunk keys = DecodeKeys(grouped.keys.Keys(group_ids, worker.arena), key_types_, worker);
    next_.Push(SideBySide(keys, {groups.size, {&bags, 1}}, worker.arena), worker);
  });
  return true;
}

}  // namespace trough
