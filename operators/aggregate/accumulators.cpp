#include "operators/aggregate/accumulators.h"

#include "engine/data/reshape.h"

namespace trough {

Column AggregateBags(const Aggregate& aggregate, const Column& bags, Arena& arena) {
  const Column compact = CompactBags(bags, arena);
  const std::unique_ptr<Accumulators> accumulators = aggregate.make();
  accumulators->Update(BagOfEachTuple(compact, arena), compact.child->child[0], bags.size);

  const std::span<GroupId> ids = arena.Allocate<GroupId>(bags.size);
  const std::span<int64_t> rows = arena.Allocate<int64_t>(bags.size);
  for (Row row = 0; row < bags.size; ++row) {
    ids[row] = row;
    rows[row] = bags.cells<Range>()[row].size;
  }
  const Column results = accumulators->Finish(ids, rows, arena);
  if (bags.nulls == nullptr) return results;
  for (Row row = 0; row < bags.size; ++row) ids[row] = bags.nulls[row] ? kNoRow : row;
  return TakeOrNull(results, ids, arena);
}

}  // namespace trough
