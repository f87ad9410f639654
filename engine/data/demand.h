#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/data/column.h"

namespace trough {

/// The parts of a value that the rest of the plan reads. A loader decodes no more than its Demand: it leaves the other
/// columns absent, the other keys out of a map, and the other fields of an open tuple null or cut off.
///
/// The fields of a bag's demand are those of its tuples. A demand that is `read` with no parts wants only the value's
/// shape: whether it is null, and how many tuples a bag has.
class Demand {
 public:
  struct Key;

  Demand() = default;  // Nothing is read.
  static Demand Whole();
  static Demand Shape();
  static Demand OfField(size_t index, Demand part);
  static Demand OfKey(std::string key, Demand part);

  bool read() const { return read_; }
  bool whole() const { return whole_; }

  /// What is read of one field, be it all of a whole.
  const Demand& Field(size_t index) const;

  /// Unless the demand is whole: the fields up to the last that is read, and the keys that are read.
  std::span<const Demand> fields() const { return fields_; }
  std::span<const Key> keys() const;

  /// Adds what `other` reads.
  void Merge(const Demand& other);

 private:
  bool read_ = false;
  bool whole_ = false;
  std::vector<Demand> fields_;
  std::vector<Key> keys_;
};

struct Demand::Key {
  std::string name;
  Demand part;
};

/// The chunk with the columns that are not read made absent. Its schema must be known.
Chunk Prune(const Chunk& chunk, const Demand& demand, Arena& arena);

}  // namespace trough
