#pragma once

#include <cassert>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>

#include "engine/base/arena.h"
#include "engine/data/type.h"
#include "engine/data/value.h"

namespace trough {

/// A position in a chunk.
using Row = uint32_t;

/// The tuples of one bag: a run of rows in the bag column's child.
struct Range {
  Row begin = 0;
  Row size = 0;
};

/// One field of many rows. A view: cheap to copy, and valid as long as the block and the arena behind it.
///
///   kind                   cells                  children
///   boolean ... datetime   bool ... DateTime
///   chararray, address     std::string_view
///   bytearray              Value
///   tuple                                         one for each field
///   bag                    Range                  one, with the tuples of all the bags
///   null                   none: the column is *absent*, since the plan never reads it
///
/// The cell of a null row holds its type's default, so a loop may compute on it and ignore the result. The children of
/// a null tuple are null too.
struct Column {
  Kind kind = Kind::kNull;
  Row size = 0;
  const void* data = nullptr;
  const bool* nulls = nullptr;  // May be missing if no row is null.
  const Column* child = nullptr;
  size_t width = 0;  // How many children.

  template <typename T>
  std::span<const T> cells() const {
    return {static_cast<const T*>(data), size};
  }
  std::span<const Column> children() const { return {child, width}; }
  bool absent() const { return kind == Kind::kNull; }
  bool IsNull(size_t row) const { return nulls != nullptr && nulls[row]; }
};

/// Some rows of a relation, column by column. If the schema is unknown, one boxed column holds each row as a tuple.
struct Chunk {
  Row size = 0;
  std::span<const Column> columns;
};

/// The kind of column whose cells are of type T.
template <typename T>
constexpr Kind KindOf() {
  if (std::is_same_v<T, bool>) return Kind::kBoolean;
  if (std::is_same_v<T, int32_t>) return Kind::kInt;
  if (std::is_same_v<T, int64_t>) return Kind::kLong;
  if (std::is_same_v<T, float>) return Kind::kFloat;
  if (std::is_same_v<T, double>) return Kind::kDouble;
  if (std::is_same_v<T, DateTime>) return Kind::kDateTime;
  if (std::is_same_v<T, std::string_view>) return Kind::kChararray;
  if (std::is_same_v<T, Range>) return Kind::kBag;
  return Kind::kBytearray;
}

/// Calls `visit.operator()<T>()` with the type of the cells of a column that is neither a tuple, a bag nor absent.
template <typename Visitor>
decltype(auto) VisitScalar(Kind kind, Visitor&& visit) {
  switch (kind) {
    case Kind::kBoolean:
      return visit.template operator()<bool>();
    case Kind::kInt:
      return visit.template operator()<int32_t>();
    case Kind::kLong:
      return visit.template operator()<int64_t>();
    case Kind::kFloat:
      return visit.template operator()<float>();
    case Kind::kDouble:
      return visit.template operator()<double>();
    case Kind::kDateTime:
      return visit.template operator()<DateTime>();
    case Kind::kChararray:
    case Kind::kAddress:
      return visit.template operator()<std::string_view>();
    default:
      assert(kind == Kind::kBytearray);
      return visit.template operator()<Value>();
  }
}

template <typename T>
Column MakeColumn(std::span<T> cells, const bool* nulls = nullptr) {
  return {KindOf<std::remove_const_t<T>>(), static_cast<Row>(cells.size()), cells.data(), nulls};
}

/// `fields` must live as long as the column.
inline Column MakeTupleColumn(Row size, std::span<const Column> fields, const bool* nulls = nullptr) {
  return {Kind::kTuple, size, nullptr, nulls, fields.data(), fields.size()};
}

inline Column MakeBagColumn(std::span<const Range> ranges, const Column& tuples, const bool* nulls, Arena& arena) {
  return {Kind::kBag, static_cast<Row>(ranges.size()), ranges.data(), nulls, arena.Filled(1, tuples).data(), 1};
}

/// Fills a new column. Each row up to the final size must be set, in any order, and may be set again.
template <typename T>
class ColumnWriter {
 public:
  ColumnWriter(size_t capacity, Arena& arena) : cells_(arena.Allocate<T>(capacity)), arena_(&arena) {}

  void Set(size_t row, const T& value) {
    if constexpr (std::is_same_v<T, Value>) {
      if (value.null()) return SetNull(row);
    }
    cells_[row] = value;
    if (nulls_ != nullptr) nulls_[row] = false;
  }

  void Set(size_t row, const std::optional<T>& value) { value ? Set(row, *value) : SetNull(row); }

  void SetNull(size_t row) {
    if (nulls_ == nullptr) nulls_ = arena_->Filled(cells_.size(), false).data();
    nulls_[row] = true;
    cells_[row] = T{};
  }

  Column Finish(size_t size) const { return MakeColumn(cells_.first(size), nulls_); }
  Column Finish() const { return Finish(cells_.size()); }

 private:
  std::span<T> cells_;
  bool* nulls_ = nullptr;
  Arena* arena_;
};

}  // namespace trough
