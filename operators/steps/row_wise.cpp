#include "operators/steps/row_wise.h"

#include <numeric>

#include "engine/data/reshape.h"
#include "operators/expression/evaluator.h"
#include "operators/expression/logic.h"

namespace trough {

void Project::Push(const Chunk& rows, Worker& worker) {
  next().Push(Evaluator(rows, worker).Evaluate(columns_), worker);
}

Filter::Filter(const Expr& condition, Demand demand, Operator& next) : RowWise(next), demand_(std::move(demand)) {
  AddConditions(condition);
}

void Filter::AddConditions(const Expr& condition) {
  if (condition->form == Expression::Form::kCall && condition->name == kAndName) {
    for (const Expr& operand : condition->arguments) AddConditions(operand);
  } else {
    conditions_.push_back(condition);
  }
}

void Filter::Push(const Chunk& rows, Worker& worker) {
  Arena& arena = worker.arena;
  Evaluator all(rows, worker);
  std::span<const Row> kept = TrueRows(all.Evaluate(conditions_.front()), arena);
  for (size_t i = 1; i < conditions_.size() && !kept.empty(); ++i) {
    const std::span<const Row> passed = TrueRows(Evaluator(all, kept).Evaluate(conditions_[i]), arena);
    const std::span<Row> narrowed = arena.Allocate<Row>(passed.size());
    std::ranges::transform(passed, narrowed.begin(), [&](Row place) { return kept[place]; });
    kept = narrowed;
  }
  if (kept.empty()) return;
  const Chunk wanted = Prune(rows, demand_, arena);
  next().Push(kept.size() == rows.size ? wanted : Take(wanted, kept, arena), worker);
}

void Unnest::Push(const Chunk& rows, Worker& worker) {
  constexpr size_t kMostRows = 16384;  // At a time, unless one bag has more: bags flattened together multiply.
  const Column& bags = rows.columns[column_];
  for (Row begin = 0, end = 0; begin < rows.size; begin = end) {
    Row size = 0;
    for (; end < rows.size && size < kMostRows; ++end) size += bags.IsNull(end) ? 1 : bags.cells<Range>()[end].size;
    const ArenaScope scope(worker.arena);
    if (size > 0) next().Push(Expand(Slice(rows, {begin, end - begin}, worker.arena), size, worker.arena), worker);
  }
}

Chunk Unnest::Expand(const Chunk& rows, Row size, Arena& arena) const {
  const Column& bags = rows.columns[column_];
  const std::span<Column> columns = arena.CopyOf(rows.columns);
  columns[column_] = {};
  const bool alone = std::ranges::all_of(columns, &Column::absent);
  if (alone && bags.nulls == nullptr) {
    columns[column_] = *CompactBags(bags, arena).child;
    return {size, columns};
  }

  const std::span<Row> outer = arena.Allocate<Row>(size);
  const std::span<Row> inner = arena.Allocate<Row>(size);
  Row at = 0;
  for (Row row = 0; row < rows.size; ++row) {
    const Range range = bags.IsNull(row) ? Range{kNoRow, 1} : bags.cells<Range>()[row];
    std::fill_n(outer.data() + at, range.size, row);
    std::iota(inner.data() + at, inner.data() + at + range.size, range.begin);
    at += range.size;
  }
  for (Column& column : columns) column = Take(column, outer, arena);
  columns[column_] = bags.nulls == nullptr ? Take(*bags.child, inner, arena) : TakeOrNull(*bags.child, inner, arena);
  return {size, columns};
}

}  // namespace trough
