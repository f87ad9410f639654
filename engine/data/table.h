#pragma once

#include <memory>
#include <vector>

#include "engine/data/column.h"
#include "engine/data/reshape.h"

namespace trough {

/// Rows that outlive the block they came from: chunks in order, with the memory behind them. Copies share that memory,
/// and any thread may read them.
struct Table {
  std::vector<Chunk> chunks;
  std::vector<std::shared_ptr<const Arena>> memory;

  static Table CopyOf(const Chunk& chunk) {
    auto arena = std::make_shared<Arena>();
    const Chunk copy = Copy(chunk, *arena);
    return {{copy}, {std::move(arena)}};
  }

  void Append(const Table& more) {
    chunks.insert(chunks.end(), more.chunks.begin(), more.chunks.end());
    memory.insert(memory.end(), more.memory.begin(), more.memory.end());
  }

  size_t rows() const {
    size_t total = 0;
    for (const Chunk& chunk : chunks) total += chunk.size;
    return total;
  }
};

}  // namespace trough
