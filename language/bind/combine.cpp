#include "language/bind/combine.h"

#include <fmt/core.h>

#include "language/bind/timing.h"
#include "language/script_error.h"
#include "operators/expression/coercion.h"

namespace trough {
namespace {

/// The type in which the keys at one place can be equal. Untyped values meet as text, so that a JSON string or number
/// equals the same characters in a file; and a JSON number meets a typed one as a number.
std::optional<Type> KeyType(const Type& a, const Type& b) {
  const std::optional<Type> common = CommonType(a, b);
  if (!common || !common->json() || a.SameAs(b)) return common;
  const Kind typed = a.json() ? b.kind() : a.kind();
  if (typed == Kind::kInt || typed == Kind::kLong) return Kind::kLong;
  return IsNumber(typed) ? Kind::kDouble : Kind::kChararray;
}

Expr AsKey(Expr key, const Type& type) {
  if (key->type.json() && type.kind() == Kind::kLong) return WholeNumber(key);
  if (type.kind() == Kind::kDateTime) key = CastTo(CastTo(key, type), Kind::kLong);  // Only the instant counts.
  return CastTo(key, type);
}

}  // namespace

std::vector<KeyedRelation> BindKeyed(std::span<const syntax::Keyed> inputs, Site& site) {
  std::vector<KeyedRelation> bound;
  std::vector<Type> types;
  for (const syntax::Keyed& input : inputs) {
    const Span& span = input.input.alias.span;
    const Relation relation = site.Resolve(input.input);
    std::vector<Named> keys = site.Over(relation.With(relation.node)).BindList(input.keys);
    if (keys.empty()) keys.push_back({Constant(Value(std::string_view("all")))});
    if (bound.empty()) types.assign(keys.size(), Kind::kNull);
    if (keys.size() != types.size()) {
      throw ScriptError(span, fmt::format("this input has {} keys, but the first has {}", keys.size(), types.size()));
    }
    for (size_t i = 0; i < keys.size(); ++i) {
      const std::optional<Type> type =
          types[i].kind() == Kind::kNull ? keys[i].value->type : KeyType(types[i], keys[i].value->type);
      if (!type) {
        throw ScriptError(span,
                          fmt::format("a key of type {} cannot equal one of type {}", keys[i].value->type.ToString(),
                                      types[i].ToString()),
                          "cast one to the type of the other");
      }
      types[i] = *type;
    }
    const auto same_alias = [&](const KeyedRelation& other) {
      return other.relation.node->alias == relation.node->alias;
    };
    if (std::ranges::any_of(bound, same_alias)) {
      throw ScriptError(span, fmt::format("{} stands here twice", relation.node->alias),
                        fmt::format("give it a second name first, as in again = {};", relation.node->alias));
    }
    bound.push_back({relation.With(site.AfterScalars(relation.node)), std::move(keys)});
  }
  for (KeyedRelation& input : bound) {
    for (size_t i = 0; i < types.size(); ++i) {
      Expr& key = input.keys[i].value;
      if (types[i].kind() == Kind::kNull) types[i] = Kind::kBytearray;
      key = bound.size() == 1 ? CastTo(key, types[i]) : AsKey(key, types[i]);
    }
  }
  return bound;
}

Relation Combined(NodePtr node, std::span<const Relation> inputs) {
  Relation combined{std::move(node)};
  for (const Relation& input : inputs) {
    combined.ordered &= input.ordered;
    combined.overlap = std::max(combined.overlap, input.overlap);
    if (!combined.bounds) combined.bounds = input.With(nullptr).bounds;
  }
  return combined;
}

Relation Unite(std::span<const Relation> inputs, const Site& site) {
  std::vector<NodePtr> nodes;
  for (const Relation& input : inputs) nodes.push_back(input.node);
  const Timing timing = SharedTiming(nodes, site.span);
  for (NodePtr& node : nodes) node = InTime(node, timing);
  Relation all =
      Combined(std::make_shared<Node>(Node{step::Union{}, nodes, nodes[0]->schema, site.alias, timing}), inputs);
  all.ordered = false;
  return all;
}

}  // namespace trough
