#pragma once

#include <algorithm>
#include <bit>
#include <span>

#include "engine/base/arena.h"

namespace trough {

/// The numbers below `size` for which `test` is true, each passed through `pick`. `test` is called once for each, in
/// order.
///
/// It gathers 64 outcomes in a word before it writes any. So no branch depends on one outcome, and no store's address
/// does either, which would make each test's loads wait for the test before.
template <typename Test, typename Pick>
std::span<uint32_t> SelectWhere(size_t size, Arena& arena, Test test, Pick pick) {
  const std::span<uint32_t> selected = arena.Allocate<uint32_t>(size);
  size_t count = 0;
  for (size_t begin = 0; begin < size; begin += 64) {
    uint64_t outcomes = 0;
    for (size_t i = 0, end = std::min<size_t>(64, size - begin); i < end; ++i)
      outcomes |= uint64_t{test(begin + i)} << i;
    for (; outcomes != 0; outcomes &= outcomes - 1) {
      selected[count++] = static_cast<uint32_t>(pick(begin + static_cast<size_t>(std::countr_zero(outcomes))));
    }
  }
  return selected.first(count);
}

template <typename Test>
std::span<uint32_t> SelectWhere(size_t size, Arena& arena, Test test) {
  return SelectWhere(size, arena, test, [](size_t place) { return place; });
}

}  // namespace trough
