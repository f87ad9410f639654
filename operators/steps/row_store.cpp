#include "operators/steps/row_store.h"

namespace trough {

void PushAll(std::span<const Chunk> chunks, const Tick& tick, Executor& executor, Operator& next) {
  std::vector<std::span<const Chunk>> tasks;
  for (size_t begin = 0, end = 0; begin < chunks.size(); begin = end) {
    size_t size = chunks[end++].size;
    while (end < chunks.size() && size + chunks[end].size <= kChunkRows) size += chunks[end++].size;
    tasks.push_back(chunks.subspan(begin, end - begin));
  }
  executor.ForEach(tasks.size(), tick.batch,
                   [&](size_t task, Worker& worker) { next.Push(Concatenate(tasks[task], worker.arena), worker); });
}

Chunk SideBySide(const Chunk& left, const Chunk& right, Arena& arena) {
  const std::span<Column> columns = arena.Allocate<Column>(left.columns.size() + right.columns.size());
  std::ranges::copy(right.columns, std::ranges::copy(left.columns, columns.begin()).out);
  return {left.size, columns};
}

}  // namespace trough
