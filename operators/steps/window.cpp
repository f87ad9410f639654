#include "operators/steps/window.h"

namespace trough {

void Window::Push(const Chunk& rows, Worker& worker) {
  kept_.For(worker).Add(Prune(rows, demand_, worker.arena), worker.sequence);
}

bool Window::Close(const Tick& tick, Executor& executor) {
  for (BatchId batch = kept_.first(); batch <= tick.batch; batch = kept_.first()) {
    panes_.emplace_back(batch, Assemble(kept_.Take(batch)));
  }
  while (!panes_.empty() && panes_.front().first + batches_ <= tick.batch) panes_.pop_front();
  std::vector<Chunk> chunks;
  for (const auto& [batch, rows] : panes_) chunks.insert(chunks.end(), rows.chunks.begin(), rows.chunks.end());
  PushAll(chunks, tick, executor, next_);
  if (batches_ == 1) panes_.clear();
  return !chunks.empty();
}

}  // namespace trough
