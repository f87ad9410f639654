#include "operators/steps/sessions.h"

#include <array>

#include "operators/expression/evaluator.h"
#include "operators/keys/grouped_rows.h"
#include "operators/keys/key_encoding.h"

namespace trough {

void Sessions::Push(const Chunk& rows, Worker& worker) {
  const Column keys = EncodeKeys(Evaluator(rows, worker).Evaluate(spec_.keys), worker.arena);
  kept_.For(worker).Add(SideBySide(Prune(rows, demand_, worker.arena), {rows.size, {&keys, 1}}, worker.arena),
                        worker.sequence);
}

bool Sessions::Close(const Tick& tick, Executor& executor) {
  if (const Table rows = Assemble(kept_.Take(tick.batch)); !rows.chunks.empty()) Extend(rows, tick.batch);

  std::vector<Open::node_type> ended;
  std::vector<Chunk> chunks;
  Arena arena;
  for (; !activity_.empty() && (tick.last || activity_.front().first + spec_.gap <= tick.batch);
       activity_.pop_front()) {
    const auto& [batch, entry] = activity_.front();
    if (entry->second.last != batch) continue;
    const Session& session = ended.emplace_back(open_.extract(entry->first)).mapped();
    for (const Chunk& chunk : session.chunks) {
      const std::array bounds = {MakeColumn(arena.Filled(chunk.size, session.first)),
                                 MakeColumn(arena.Filled(chunk.size, session.last))};
      chunks.push_back(SideBySide(chunk, {chunk.size, bounds}, arena));
    }
  }
  PushAll(chunks, tick, executor, next_);
  return !chunks.empty();
}

void Sessions::Extend(const Table& batch_rows, BatchId batch) {
  Arena arena;
  Chunk rows = Concatenate(batch_rows.chunks, arena);
  const Column keys = rows.columns.back();
  rows.columns = rows.columns.first(rows.columns.size() - 1);
  const GroupedRows grouped(keys);
  for (uint32_t id = 0; id < grouped.ranges.size(); ++id) {
    const ArenaScope scope(arena);
    const Row first = grouped.Of(id).front();
    const auto key = keys.IsNull(first) ? "" : "=" + std::string(keys.cells<std::string_view>()[first]);
    auto& entry = *open_.try_emplace(key, Session{batch}).first;
    entry.second.last = batch;
    entry.second.chunks.push_back(Copy(Take(rows, grouped.Of(id), arena), entry.second.memory));
    activity_.emplace_back(batch, &entry);
  }
}

}  // namespace trough
