#include "operators/steps/window.h"

namespace trough {

void Window::Push(const Chunk& rows, Worker& worker) {
  kept_.For(worker).Add(Prune(rows, demand_, worker.arena), worker.sequence);
}

bool Window::Close(const Tick& tick, Executor& executor) {
  while (!panes_.empty() && panes_.front().first <= tick.batch - batches_) panes_.pop_front();
  if (Table rows = Assemble(kept_.Take(tick.batch)); !rows.chunks.empty())
    panes_.emplace_back(tick.batch, std::move(rows));

  // Small chunks go downstream together.
  std::vector<std::vector<Chunk>> tasks;
  size_t size = kChunkRows;
  for (const auto& [batch, rows] : panes_) {
    for (const Chunk& chunk : rows.chunks) {
      if (size + chunk.size > kChunkRows) {
        tasks.emplace_back();
        size = 0;
      }
      tasks.back().push_back(chunk);
      size += chunk.size;
    }
  }
  executor.ForEach(tasks.size(), tick.batch,
                   [&](size_t task, Worker& worker) { next_.Push(Concatenate(tasks[task], worker.arena), worker); });
  return !panes_.empty();
}

}  // namespace trough
