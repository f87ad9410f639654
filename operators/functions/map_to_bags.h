#pragma once

#include <optional>
#include <vector>

#include "operators/expression/scalar.h"

namespace trough {

template <typename Item>
using BagItems = std::vector<std::optional<Item>>;

inline Type BagOf(Type item, std::string name = {}) {
  return Type::Bag(Type::Tuple({{std::move(name), std::move(item)}}));
}

/// As MapRows, for a function that gives a bag of one field. `fill(items, cells...)` appends the row's items to those
/// of the rows before, and returns false for a null bag.
template <typename Item, typename... Cells, typename Fill>
Column MapToBags(const Chunk& arguments, Arena& arena, Fill fill) {
  BagItems<Item> items;
  const Column bags = MapRows<Range, Cells...>(arguments, arena, [&](const Cells&... cells) -> std::optional<Range> {
    const size_t begin = items.size();
    if (fill(items, cells...)) return Range{static_cast<Row>(begin), static_cast<Row>(items.size() - begin)};
    items.resize(begin);
    return std::nullopt;
  });
  ColumnWriter<Item> field(items.size(), arena);
  for (size_t i = 0; i < items.size(); ++i) field.Set(i, items[i]);
  const Column tuples = MakeTupleColumn(static_cast<Row>(items.size()), arena.Filled(1, field.Finish()));
  return MakeBagColumn(bags.cells<Range>(), tuples, bags.nulls, arena);
}

}  // namespace trough
