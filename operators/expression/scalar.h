#pragma once

#include <array>
#include <optional>
#include <tuple>
#include <utility>

#include "engine/data/reshape.h"
#include "operators/expression/expression.h"

namespace trough {

/// Computes a column with `function`, which takes one cell of each argument and gives a cell or an optional one.
/// It is not called where an argument is null, and the result there is null.
template <typename Result, typename... Cells, typename Function>
Column MapRows(const Chunk& arguments, Arena& arena, Function function) {
  return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    const std::tuple<const Cells*...> cells(static_cast<const Cells*>(arguments.columns[kIndex].data)...);
    const bool* nulls = AnyNull(arguments.columns, arena);
    ColumnWriter<Result> results(arguments.size, arena);
    for (Row row = 0; row < arguments.size; ++row) {
      if (nulls != nullptr && nulls[row]) {
        results.SetNull(row);
      } else {
        results.Set(row, function(std::get<kIndex>(cells)[row]...));
      }
    }
    return results.Finish();
  }(std::index_sequence_for<Cells...>());
}

/// One signature of an operator or function, with its code.
struct Overload {
  std::vector<Kind> parameters;
  Type result;
  Kernel kernel;
};

namespace scalar_detail {

template <typename T>
struct Cell {
  using Type = T;
};
template <typename T>
struct Cell<std::optional<T>> : Cell<T> {};

template <typename Returned, typename... Cells, typename Lambda>
Overload Wrap(Lambda lambda) {
  using Result = typename Cell<Returned>::Type;
  const auto kernel = [lambda = std::move(lambda)](const Chunk& arguments, Scratch& scratch) {
    Lambda own = lambda;
    return MapRows<Result, Cells...>(arguments, scratch.arena, [&](const Cells&... cells) {
      if constexpr (std::is_invocable_v<Lambda, Scratch&, Cells...>) {
        return own(scratch, cells...);
      } else {
        return own(cells...);
      }
    });
  };
  return {{KindOf<Cells>()...}, KindOf<Result>(), kernel};
}

template <typename Signature>
struct Deduce;

template <typename Returned, typename... Cells>
struct Deduce<std::function<Returned(Cells...)>> {
  static Overload From(auto lambda) { return Wrap<Returned, std::decay_t<Cells>...>(std::move(lambda)); }
};

template <typename Returned, typename... Cells>
struct Deduce<std::function<Returned(Scratch&, Cells...)>> : Deduce<std::function<Returned(Cells...)>> {};

}  // namespace scalar_detail

/// Derives the signature, the handling of nulls and the loop from a lambda that is written for one row. The lambda may
/// take a Scratch& first, to make text or to count a value that it gives up on. Each chunk gets a copy of it, so a
/// mutable one may keep buffers and caches.
template <typename Lambda>
Overload Scalar(Lambda lambda) {
  return scalar_detail::Deduce<decltype(std::function(lambda))>::From(std::move(lambda));
}

/// Calls the overload that the arguments fit best, converting them as Pig does. Throws BindError if none fits.
Expr CallBest(std::string_view name, std::span<const Overload> overloads, std::vector<Expr> arguments);

}  // namespace trough
