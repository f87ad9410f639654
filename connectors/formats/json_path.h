#pragma once

#include <span>
#include <string>
#include <vector>

#include "connectors/formats/json_reader.h"

namespace trough {

/// The keys that lead from a record's object to one value.
using JsonPath = std::vector<std::string>;

/// What an option may mean by a field's name: "a.b" is the key b inside a, or else one key with a dot in its name.
std::vector<JsonPath> PathsOf(const std::string& name);

Demand DemandOf(std::span<const std::string> path);

/// A key, and its place in the map that holds it if that is not built whole.
struct JsonStep {
  std::string key;
  size_t index;

  /// Null if `map` is none, or lacks the key.
  const Value* From(const Value* map) const {
    if (map == nullptr || map->kind() != Kind::kMap) return nullptr;
    const std::span<const Value> entries = map->items();
    if (index != JsonSelection::kUnselected) return &entries[2 * index + 1];
    for (size_t i = 0; i < entries.size(); i += 2) {
      if (entries[i].text() == key) return &entries[i + 1];
    }
    return nullptr;
  }
};

}  // namespace trough
