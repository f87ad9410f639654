#pragma once

#include <map>
#include <string>

#include "language/bind/expression_binder.h"
#include "language/plan/plan.h"

namespace trough {

/// A relation that has been bound, with what later statements must know of it.
struct Relation {
  /// Whether the same input rows are in it at several ticks, because a sliding window lies upstream.
  enum class Overlap : uint8_t { kNone, kInBags, kInRows };

  NodePtr node;
  bool ordered = true;  // The order of its rows is the same in every run.
  Overlap overlap = Overlap::kNone;
};

/// Binds the relational operators, and knows the aliases so far. Throws ScriptError.
class RelationBinder {
 public:
  explicit RelationBinder(Catalog& catalog) : catalog_(catalog) {}

  void Define(const std::string& alias, const syntax::Relation& relation);
  Relation Resolve(const syntax::Input& input);

 private:
  /// The statement being bound.
  struct Site {
    const syntax::Relation& syntax;
    const std::string& alias;
  };

  Relation Bind(const syntax::Relation& relation, const std::string& alias);
  Relation Bind(const syntax::Load& load, const Site& site);
  Relation Bind(const syntax::Foreach& foreach, const Site& site);
  Relation Bind(const syntax::Filter& filter, const Site& site);
  Relation Bind(const syntax::Group& group, const Site& site);
  Relation Bind(const syntax::Distinct& distinct, const Site& site);
  Relation Bind(const syntax::Order& order, const Site& site);
  Relation Bind(const syntax::Limit& limit, const Site& site);

  /// The input as the statement's operator sees it: through the statement's window, if it has one.
  Relation Windowed(const syntax::Input& input, const Site& site);

  Catalog& catalog_;
  std::map<std::string, Relation> aliases_;
  size_t unnamed_ = 0;
};

}  // namespace trough
