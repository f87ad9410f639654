#include "operators/steps/rank.h"

#include "operators/expression/evaluator.h"
#include "operators/keys/key_encoding.h"

namespace trough {

void Rank::Push(const Chunk& rows, Worker& worker) {
  const Column keys =
      spec_.keys.empty() ? Column() : EncodeKeys(Evaluator(rows, worker).Evaluate(spec_.keys), worker.arena);
  kept_.For(worker).Add(SideBySide(Prune(rows, demand_, worker.arena), {rows.size, {&keys, 1}}, worker.arena),
                        worker.sequence);
}

bool Rank::Close(const Tick& tick, Executor& executor) {
  Table table = Assemble(kept_.Take(tick.batch));
  Arena arena;
  int64_t seen = 0;
  int64_t rank = 0;
  std::optional<std::string_view> previous;
  for (Chunk& chunk : table.chunks) {
    const std::span<Column> columns = arena.CopyOf(chunk.columns);
    const Column& keys = columns.back();
    const std::span<int64_t> ranks = arena.Allocate<int64_t>(chunk.size);
    for (Row row = 0; row < chunk.size; ++row) {
      const auto key =
          keys.absent() || keys.IsNull(row) ? std::nullopt : std::optional(keys.cells<std::string_view>()[row]);
      if (++seen == 1 || keys.absent() || key != previous) rank = spec_.dense ? rank + 1 : seen;
      ranks[row] = rank;
      previous = key;
    }
    columns.back() = MakeColumn(ranks);
    chunk.columns = columns;
  }
  PushAll(table.chunks, tick, executor, next_);
  return seen > 0;
}

}  // namespace trough
