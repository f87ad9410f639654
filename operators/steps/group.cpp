#include "operators/steps/group.h"

#include <array>
#include <numeric>

#include "operators/expression/evaluator.h"
#include "operators/keys/grouped_rows.h"
#include "operators/keys/key_encoding.h"

namespace trough {
namespace {

constexpr size_t kPartitions = 16;  // So that workers share the grouping, and each partition's rows lie close.

}  // namespace

Group::Group(std::vector<Expr> keys, Type schema, Demand demand, size_t workers, Operator& next)
    : keys_(std::move(keys)),
      schema_(std::move(schema)),
      demand_(std::move(demand)),
      partitions_(kPartitions, PerBatch<KeptRows>(workers)),
      next_(next) {
  for (const Expr& key : keys_) key_types_.push_back(key->type);
}

void Group::Push(const Chunk& rows, Worker& worker) {
  const std::array columns = {EncodeKeys(Evaluator(rows, worker).Evaluate(keys_), worker.arena),
                              RowsAsTuples(schema_.open() ? rows : Prune(rows, demand_, worker.arena), schema_)};
  const std::span<uint8_t> partition_of = worker.arena.Allocate<uint8_t>(rows.size);
  std::ranges::transform(columns[0].cells<std::string_view>(), partition_of.begin(), [](std::string_view key) {
    return static_cast<uint8_t>((SeededHash()(key) >> 32) % kPartitions);
  });
  std::array<Range, kPartitions> ranges;
  const std::span<Row> order = worker.arena.Allocate<Row>(rows.size);
  CountingSort<uint8_t>(partition_of, ranges, order);
  for (size_t i = 0; i < kPartitions; ++i) {
    if (ranges[i].size == 0) continue;
    const Chunk part = Take(Chunk{rows.size, columns}, order.subspan(ranges[i].begin, ranges[i].size), worker.arena);
    partitions_[i].For(worker).Add(part, worker.sequence);
  }
}

bool Group::Close(const Tick& tick, Executor& executor) {
  std::vector<Table> tables;
  for (PerBatch<KeptRows>& partition : partitions_) {
    if (Table table = Assemble(partition.Take(tick.batch)); !table.chunks.empty()) tables.push_back(std::move(table));
  }
  executor.ForEach(tables.size(), tick.batch,
                   [&](size_t i, Worker& worker) { Emit(std::exchange(tables[i], {}), worker); });
  return !tables.empty();
}

void Group::Emit(const Table& partition, Worker& worker) const {
  Arena& arena = worker.arena;
  const Chunk all = Concatenate(partition.chunks, arena);
  const GroupedRows grouped(all.columns[0]);
  for (uint32_t first = 0, end = 0; first < grouped.ranges.size(); first = end) {
    const ArenaScope scope(arena);
    const Row begin = grouped.ranges[first].begin;
    while (end < grouped.ranges.size() && grouped.ranges[end].begin - begin < kChunkRows) ++end;
    const std::span<uint32_t> ids = arena.Allocate<uint32_t>(end - first);
    std::iota(ids.begin(), ids.end(), first);
    const std::span<Range> ranges = arena.CopyOf(std::span(grouped.ranges).subspan(first, ids.size()));
    for (Range& range : ranges) range.begin -= begin;
    const auto members = std::span(grouped.order).subspan(begin, ranges.back().begin + ranges.back().size);

    const Column bags = MakeBagColumn(ranges, Take(all.columns[1], members, arena), nullptr, arena);
    const Chunk keys = DecodeKeys(grouped.keys.Keys(ids, arena), key_types_, worker);
    next_.Push(SideBySide(keys, {keys.size, {&bags, 1}}, arena), worker);
  }
}

}  // namespace trough
