#include "engine/data/demand.h"

#include <algorithm>

namespace trough {

Demand Demand::Shape() {
  Demand demand;
  demand.read_ = true;
  return demand;
}

Demand Demand::Whole() {
  Demand demand = Shape();
  demand.whole_ = true;
  return demand;
}

Demand Demand::OfField(size_t index, Demand part) {
  Demand demand = Shape();
  demand.fields_.resize(index);
  demand.fields_.push_back(std::move(part));
  return demand;
}

Demand Demand::OfKey(std::string key, Demand part) {
  Demand demand = Shape();
  demand.keys_.push_back({std::move(key), std::move(part)});
  return demand;
}

const Demand& Demand::Field(size_t index) const {
  static const Demand kNothing;
  if (whole_) return *this;
  return index < fields_.size() ? fields_[index] : kNothing;
}

std::span<const Demand::Key> Demand::keys() const { return keys_; }

void Demand::Merge(const Demand& other) {
  if (whole_ || other.whole_) {
    *this = Whole();
    return;
  }
  read_ |= other.read_;
  fields_.resize(std::max(fields_.size(), other.fields_.size()));
  for (size_t i = 0; i < other.fields_.size(); ++i) fields_[i].Merge(other.fields_[i]);
  for (const Key& key : other.keys_) {
    const auto known = std::ranges::find(keys_, key.name, &Key::name);
    if (known == keys_.end()) {
      keys_.push_back(key);
    } else {
      known->part.Merge(key.part);
    }
  }
}

Chunk Prune(const Chunk& chunk, const Demand& demand, Arena& arena) {
  if (demand.whole()) return chunk;
  const std::span<Column> columns = arena.CopyOf(chunk.columns);
  for (size_t i = 0; i < columns.size(); ++i) {
    if (!demand.Field(i).read()) columns[i] = {};
  }
  return {chunk.size, columns};
}

}  // namespace trough
