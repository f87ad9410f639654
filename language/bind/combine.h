#pragma once

#include <span>

#include "language/bind/site.h"

namespace trough {

// What the operators with several inputs share. It throws ScriptError.

struct KeyedRelation {
  Relation relation;
  std::vector<Named> keys;
};

/// The inputs of a GROUP or JOIN, with keys whose types agree from one to the next.
std::vector<KeyedRelation> BindKeyed(std::span<const syntax::Keyed> inputs, Site& site);

/// What holds for rows that were made from those of all `inputs`.
Relation Combined(NodePtr node, std::span<const Relation> inputs);

/// The rows of all inputs, whose columns are alike.
Relation Unite(std::span<const Relation> inputs, const Site& site);

}  // namespace trough
