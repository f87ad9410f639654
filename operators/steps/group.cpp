#include "operators/steps/group.h"

#include <array>
#include <numeric>

#include "operators/expression/evaluator.h"
#include "operators/keys/key_encoding.h"
#include "operators/keys/key_table.h"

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
  KeyTable keys;
  const std::span<const uint32_t> ids = keys.Intern(all.columns[0], arena);

  // A counting sort of the rows by group.
  const std::span<Range> bags = arena.Filled(keys.size(), Range{});
  for (const uint32_t id : ids) ++bags[id].size;
  Row begin = 0;
  for (Range& bag : bags) {
    const Row size = bag.size;
    bag = {begin, 0};
    begin += size;
  }
  const std::span<Row> order = arena.Allocate<Row>(all.size);
  for (Row row = 0; row < all.size; ++row) order[bags[ids[row]].begin + bags[ids[row]].size++] = row;

  ForEachRange(keys.size(), tick, executor, [&](Range groups, Worker& worker) {
    const std::span<uint32_t> group_ids = worker.arena.Allocate<uint32_t>(groups.size);
    std::iota(group_ids.begin(), group_ids.end(), groups.begin);
    const std::span<Range> ranges = worker.arena.CopyOf<Range>(bags.subspan(groups.begin, groups.size));
    const Row first = ranges.front().begin;
    for (Range& range : ranges) range.begin -= first;
    const std::span<const Row> members = order.subspan(first, ranges.back().begin + ranges.back().size);

    const std::span<Column> columns = worker.arena.Allocate<Column>(keys_.size() + 1);
    std::ranges::copy(DecodeKeys(keys.Keys(group_ids, worker.arena), key_types_, worker).columns, columns.begin());
    columns.back() = MakeBagColumn(ranges, Take(all.columns[1], members, worker.arena), nullptr, worker.arena);
    next_.Push({groups.size, columns}, worker);
  });
  return true;
}

}  // namespace trough
