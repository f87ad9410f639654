#include "operators/steps/sort.h"

#include <numeric>

#include "operators/expression/evaluator.h"
#include "operators/keys/sorter.h"

namespace trough {

std::span<const Row> AmongSmallest(std::span<const uint64_t> prefixes, size_t limit, uint64_t& worst, Arena& arena) {
  const std::span<Row> places = arena.Allocate<Row>(prefixes.size());
  const auto select = [&] {
    size_t count = 0;
    for (Row place = 0; place < prefixes.size(); ++place) {
      if (prefixes[place] <= worst) places[count++] = place;
    }
    return places.first(count);
  };
  const std::span<const Row> passed = select();
  if (passed.size() <= limit || limit == 0) return passed;
  const std::span<uint64_t> smallest = arena.Allocate<uint64_t>(passed.size());
  std::ranges::transform(passed, smallest.begin(), [&](Row place) { return prefixes[place]; });
  std::ranges::nth_element(smallest, smallest.begin() + static_cast<ptrdiff_t>(limit - 1));
  worst = smallest[limit - 1];
  return select();
}

void Sort::Push(const Chunk& rows, Worker& worker) {
  Candidates& candidates = kept_.For(worker);
  const Chunk wanted = Prune(rows, demand_, worker.arena);
  if (ordering_.limit == SIZE_MAX) return candidates.Add(wanted, worker.sequence);
  candidates.Add(Take(wanted, Contenders(wanted, candidates.worst, worker), worker.arena), worker.sequence);
  constexpr size_t kSlack = 128;
  if (candidates.size / 2 > ordering_.limit + kSlack) KeepBest(candidates, worker);
}

std::span<const Row> Sort::Contenders(const Chunk& rows, uint64_t& worst, Scratch& scratch) const {
  const Column first = Evaluator(rows, scratch).Evaluate(ordering_.keys.front());
  return AmongSmallest(SortPrefixes(first, ordering_.descending.front(), scratch.arena), ordering_.limit, worst,
                       scratch.arena);
}

/// The rows that stay keep their order and their sequence numbers, by which ties are broken in the end.
void Sort::KeepBest(Candidates& candidates, Scratch& scratch) const {
  std::vector<Chunk> chunks;
  for (const auto& chunk : candidates.chunks) chunks.push_back(chunk.item);
  const Chunk all = Concatenate(chunks, scratch.arena);
  Contenders(all, candidates.worst, scratch);
  const std::span<Row> best = Best(all, scratch);
  std::ranges::sort(best);

  KeptRows kept;
  Row end = 0;
  auto first = best.begin();
  for (const auto& [sequence, chunk] : candidates.chunks) {
    end += chunk.size;
    const auto last = std::lower_bound(first, best.end(), end);
    if (first != last) kept.Add(Take(all, {first, last}, scratch.arena), sequence);
    first = last;
  }
  static_cast<KeptRows&>(candidates) = std::move(kept);
}

std::span<Row> Sort::Best(const Chunk& rows, Scratch& scratch) const {
  const std::span<Row> order = scratch.arena.Allocate<Row>(rows.size);
  std::iota(order.begin(), order.end(), 0);
  const Chunk keys = Evaluator(rows, scratch).Evaluate(ordering_.keys);
  Sorter(keys, ordering_.descending, scratch.arena).Sort(order, ordering_.limit);
  return order.first(std::min(order.size(), ordering_.limit));
}

bool Sort::Close(const Tick& tick, Executor& executor) {
  const Table table = Assemble(kept_.Take(tick.batch));
  if (table.chunks.empty()) return false;
  Scratch scratch;
  const Chunk rows = Concatenate(table.chunks, scratch.arena);
  const std::span<const Row> order = Best(rows, scratch);
  ForEachRange(order.size(), tick, executor, [&](Range range, Worker& worker) {
    next_.Push(Take(rows, order.subspan(range.begin, range.size), worker.arena), worker);
  });
  return true;
}

}  // namespace trough
