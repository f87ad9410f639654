#pragma once

#include <memory>
#include <vector>

#include "engine/data/table.h"
#include "engine/runtime/operator.h"

namespace trough {

/// How many rows a stage pushes downstream at a time.
inline constexpr Row kChunkRows = 4096;

/// The rows that one worker has kept of one batch.
struct KeptRows {
  void Add(const Chunk& rows, uint64_t sequence) {
    if (rows.size == 0) return;
    chunks.push_back({sequence, Copy(rows, *memory)});
    size += rows.size;
  }

  std::shared_ptr<Arena> memory = std::make_shared<Arena>();
  std::vector<Sequenced<Chunk>> chunks;
  size_t size = 0;
};

/// What all workers have kept, in the order of the input.
template <std::derived_from<KeptRows> Kept>
Table Assemble(std::vector<Kept> by_worker) {
  Table table;
  std::vector<std::vector<Sequenced<Chunk>>> chunks;
  for (KeptRows& kept : by_worker) {
    chunks.push_back(std::move(kept.chunks));
    table.memory.push_back(std::move(kept.memory));
  }
  table.chunks = InInputOrder(std::move(chunks));
  return table;
}

/// Pushes chunks downstream side by side, the small ones together.
void PushAll(std::span<const Chunk> chunks, const Tick& tick, Executor& executor, Operator& next);

/// The columns of `left` followed by those of `right`, which has as many rows.
Chunk SideBySide(const Chunk& left, const Chunk& right, Arena& arena);

/// Runs `task(range, worker)` side by side for the runs of kChunkRows that make up `size` rows.
template <typename Task>
void ForEachRange(size_t size, const Tick& tick, Executor& executor, Task task) {
  executor.ForEach((size + kChunkRows - 1) / kChunkRows, tick.batch, [&](size_t index, Worker& worker) {
    const auto begin = static_cast<Row>(index * kChunkRows);
    task(Range{begin, static_cast<Row>(std::min<size_t>(kChunkRows, size - begin))}, worker);
  });
}

}  // namespace trough
