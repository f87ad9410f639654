#include "operators/expression/nested.h"

#include <array>
#include <utility>

#include <fmt/core.h>

#include "engine/data/reshape.h"
#include "operators/expression/complex.h"
#include "operators/keys/key_encoding.h"
#include "operators/keys/key_table.h"

namespace trough {
namespace {

using Form = Expression::Form;

/// Gathers, bag by bag, the rows that new tuples are taken from.
struct Picks {
  Picks(Row bags, Arena& arena) : ranges(arena.Allocate<Range>(bags)) {}

  void EndBag(Row bag) {
    const Row begin = bag == 0 ? 0 : ranges[bag - 1].begin + ranges[bag - 1].size;
    ranges[bag] = {begin, static_cast<Row>(first.size()) - begin};
  }

  std::span<Range> ranges;
  std::vector<Row> first;
  std::vector<Row> second;
};

Column Head(const Chunk& arguments, Scratch& scratch) {
  const Column& bags = arguments.columns[0];
  const std::span<Range> ranges = scratch.arena.CopyOf(bags.cells<Range>());
  for (Row row = 0; row < bags.size; ++row) {
    ranges[row].size =
        static_cast<Row>(std::clamp<int64_t>(arguments.columns[1].cells<int64_t>()[row], 0, ranges[row].size));
  }
  return MakeBagColumn(ranges, *bags.child, bags.nulls, scratch.arena);
}

Column Distinct(const Chunk& arguments, Scratch& scratch) {
  Arena& arena = scratch.arena;
  const Column bags = CompactBags(arguments.columns[0], arena);
  KeyTable table;
  const std::span<const uint32_t> ids = table.Intern(EncodeKeys(TuplesAsRows(*bags.child, arena), arena), arena);
  const std::span<Row> last_bag = arena.Filled(table.size(), kNoRow);
  Picks picks(bags.size, arena);
  for (Row bag = 0; bag < bags.size; picks.EndBag(bag++)) {
    const Range range = bags.cells<Range>()[bag];
    for (Row tuple = range.begin; tuple < range.begin + range.size; ++tuple) {
      if (std::exchange(last_bag[ids[tuple]], bag) != bag) picks.first.push_back(tuple);
    }
  }
  return MakeBagColumn(picks.ranges, Take(*bags.child, picks.first, arena), bags.nulls, arena);
}

Column Pairs(const Chunk& arguments, Scratch& scratch) {
  Arena& arena = scratch.arena;
  const Column& left = arguments.columns[0];
  const Column& right = arguments.columns[1];
  Picks picks(arguments.size, arena);
  for (Row bag = 0; bag < arguments.size; picks.EndBag(bag++)) {
    const Range outer = left.cells<Range>()[bag];
    const Range inner = right.cells<Range>()[bag];
    for (size_t pair = 0; pair < size_t{outer.size} * inner.size; ++pair) {
      picks.first.push_back(outer.begin + static_cast<Row>(pair / inner.size));
      picks.second.push_back(inner.begin + static_cast<Row>(pair % inner.size));
    }
  }
  const std::array sides = {Take(*left.child, picks.first, arena), Take(*right.child, picks.second, arena)};
  const Column tuples = MakeTupleColumn(static_cast<Row>(picks.first.size()), arena.CopyOf<Column>(sides));
  return MakeBagColumn(picks.ranges, tuples, AnyNull(arguments.columns, arena), arena);
}

Column Unnested(const Column& bags, size_t field, Arena& arena) {
  const Column& inner = bags.child->child[field];
  Picks picks(bags.size, arena);
  for (Row bag = 0; bag < bags.size; picks.EndBag(bag++)) {
    const Range range = bags.cells<Range>()[bag];
    for (Row tuple = range.begin; tuple < range.begin + range.size; ++tuple) {
      const Range items = inner.IsNull(tuple) ? Range{kNoRow, 1} : inner.cells<Range>()[tuple];
      picks.first.insert(picks.first.end(), items.size, tuple);
      for (Row item = 0; item < items.size; ++item) picks.second.push_back(items.begin + item);
    }
  }
  const std::span<Column> fields = arena.CopyOf(Take(*bags.child, picks.first, arena).children());
  fields[field] = TakeOrNull(*inner.child, picks.second, arena);
  return MakeBagColumn(picks.ranges, MakeTupleColumn(static_cast<Row>(picks.first.size()), fields), bags.nulls, arena);
}

}  // namespace

Expr KeepTuples(Expr bag, Expr condition) {
  return Make({.form = Form::kKeepTuples, .type = bag->type, .arguments = {bag}, .body = {std::move(condition)}});
}

Expr SortTuples(Expr bag, std::vector<Expr> keys, std::vector<bool> descending) {
  BreakTies(bag->type.element(), keys, descending);
  return Make({.form = Form::kSortTuples,
               .type = bag->type,
               .arguments = {bag},
               .body = std::move(keys),
               .descending = std::move(descending),
               .index = SIZE_MAX});
}

Expr LimitTuples(Expr bag, Expr count) {
  count = CastTo(count, Kind::kLong);
  if (bag->form != Form::kSortTuples || count->form != Form::kConstant)
    return Call("LIMIT", bag->type, {bag, count}, Head);
  Expression best = *bag;
  best.index = std::min(best.index, static_cast<size_t>(std::max<int64_t>(count->constant.integer(), 0)));
  return Make(std::move(best));
}

Expr DistinctTuples(Expr bag) { return Call(std::string(kDistinctName), bag->type, {bag}, Distinct); }

Expr PairTuples(Expr left, Expr right) {
  const Type pair = Type::Tuple({{"", left->type.element()}, {"", right->type.element()}});
  return Call("CROSS", Type::Bag(pair), {std::move(left), std::move(right)}, Pairs);
}

Expr UnnestTuples(Expr bag, size_t field) {
  const std::span<const Field> before = bag->type.element().fields();
  std::vector<Field> fields(before.begin(), before.end());
  fields[field].type = before[field].type.element();
  return Call(fmt::format("FLATTEN${}", field), Type::Bag(Type::Tuple(fields)), {std::move(bag)},
              [field](const Chunk& bags, Scratch& scratch) { return Unnested(bags.columns[0], field, scratch.arena); });
}

void BreakTies(const Type& schema, std::vector<Expr>& keys, std::vector<bool>& descending) {
  for (const Named& column : ColumnsOf(schema)) {
    if (std::ranges::any_of(keys, [&](const Expr& key) { return Equivalent(key, column.value); })) continue;
    keys.push_back(column.value);
    descending.push_back(false);
  }
}

}  // namespace trough
