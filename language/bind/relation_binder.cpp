#include "language/bind/relation_binder.h"

#include <fmt/core.h>

#include "language/bind/generate.h"
#include "language/script_error.h"
#include "operators/expression/complex.h"

namespace trough {
namespace {

using Overlap = Relation::Overlap;

ExpressionBinder Over(const Relation& input) {
  return ExpressionBinder(Scope(input.node->schema, "relation " + input.node->alias));
}

bool HasBag(const Type& type) {
  return type.kind() == Kind::kBag || std::ranges::any_of(type.fields(), HasBag, &Field::type);
}

}  // namespace

void RelationBinder::Define(const std::string& alias, const syntax::Relation& relation) {
  aliases_.insert_or_assign(alias, Bind(relation, alias));
}

Relation RelationBinder::Resolve(const syntax::Input& input) {
  if (input.nested) return Bind(*input.nested, fmt::format("1-{}", ++unnamed_));
  const auto found = aliases_.find(input.alias.text);
  if (found != aliases_.end()) return found->second;
  std::vector<std::string> known;
  for (const auto& alias : aliases_) known.push_back(alias.first);
  throw ScriptError(input.alias.span, fmt::format("there is no relation '{}'", input.alias.text),
                    Suggest(input.alias.text, known, "relations so far"));
}

Relation RelationBinder::Bind(const syntax::Relation& relation, const std::string& alias) {
  return std::visit([&](const auto& operation) { return Bind(operation, Site{relation, alias}); }, relation.operation);
}

Relation RelationBinder::Windowed(const syntax::Input& input, const Site& site) {
  Relation relation = Resolve(input);
  const std::optional<syntax::Window>& window = site.syntax.window;
  if (!window || window->batches == 1 || !relation.node->stream) return relation;
  if (relation.overlap != Overlap::kNone) {
    throw ScriptError(window->span,
                      fmt::format("{} already holds the rows of a sliding window, which this would count many times",
                                  relation.node->alias),
                      "keep one of the two windows, or aggregate the rows between them");
  }
  relation.node = Then(relation.node, step::Window{window->batches}, relation.node->schema, relation.node->alias);
  relation.overlap = Overlap::kInRows;
  return relation;
}

Relation RelationBinder::Bind(const syntax::Load& load, const Site& site) {
  const LoadPlan plan = At(load.loader.span.source ? load.loader.span : load.location.span, site.syntax.span,
                           [&] { return catalog_.BindLoad({load.location.text, load.loader.call, load.schema}); });
  const step::Load step{load.location.text, load.loader.call.name, plan};
  return {std::make_shared<Node>(Node{step, {}, plan.schema, site.alias, plan.batching.stream()})};
}

Relation RelationBinder::Bind(const syntax::Foreach& foreach, const Site& site) {
  Relation relation = Resolve(foreach.input);
  const NodePtr input = relation.node;
  relation.node = BindGenerate(foreach.items, Over(relation), input, site.alias);
  if (relation.overlap == Overlap::kInBags) {
    const bool flattens = relation.node->input() != input;
    relation.overlap = HasBag(relation.node->schema) ? Overlap::kInBags : Overlap::kNone;
    if (flattens) relation.overlap = Overlap::kInRows;
  }
  return relation;
}

Relation RelationBinder::Bind(const syntax::Filter& filter, const Site& site) {
  Relation relation = Resolve(filter.input);
  const step::Filter step{Over(relation).BindCondition(filter.condition, "FILTER")};
  relation.node = Then(relation.node, step, relation.node->schema, site.alias);
  return relation;
}

Relation RelationBinder::Bind(const syntax::Group& group, const Site& site) {
  const Relation input = Windowed(group.input, site);
  std::vector<Named> keys = Over(input).BindList(group.keys);
  if (keys.empty()) keys.push_back({Constant(Value(std::string_view("all")))});

  step::Group step;
  std::vector<Field> fields;
  for (const Named& key : keys) {
    step.keys.push_back(key.value->type.kind() == Kind::kNull ? CastTo(key.value, Kind::kBytearray) : key.value);
    fields.push_back({key.name, step.keys.back()->type});
  }
  fields.push_back({input.node->alias, Type::Bag(input.node->schema)});
  const NodePtr groups = Then(input.node, step, Type::Tuple(fields), site.alias);

  std::vector<Named> columns = ColumnsOf(groups->schema);
  const Expr key = keys.size() == 1 ? columns.front().value : MakeTuple(std::span(columns).first(keys.size()));
  columns = {{key, "group"}, columns.back()};
  return {ProjectTo(groups, columns, site.alias), false,
          input.overlap == Overlap::kNone ? Overlap::kNone : Overlap::kInBags};
}

Relation RelationBinder::Bind(const syntax::Distinct& distinct, const Site& site) {
  const Relation input = Windowed(distinct.input, site);
  step::Aggregation step;
  for (const Named& column : ColumnsOf(input.node->schema)) step.keys.push_back(column.value);
  return {Then(input.node, step, input.node->schema, site.alias), false, input.overlap};
}

Relation RelationBinder::Bind(const syntax::Order& order, const Site& site) {
  const Relation input = Windowed(order.input, site);
  step::Sort sort;
  const auto add = [&](const Expr& key, bool descending) {
    if (std::ranges::any_of(sort.keys, [&](const Expr& earlier) { return Equivalent(earlier, key); })) return;
    sort.keys.push_back(key);
    sort.descending.push_back(descending);
  };
  for (const syntax::SortKey& key : order.keys) {
    for (const Named& field : Over(input).BindItem(key.value)) add(field.value, key.descending);
  }
  // Ties keep the input's order. If that order is a matter of chance, the other fields decide instead.
  if (!input.ordered) {
    for (const Named& column : ColumnsOf(input.node->schema)) add(column.value, false);
  }
  return {Then(input.node, sort, input.node->schema, site.alias), true, input.overlap};
}

Relation RelationBinder::Bind(const syntax::Limit& limit, const Site& site) {
  Relation relation = Resolve(limit.input);
  const Expr count = Over(relation).Bind(limit.count).value;
  if (count->form != Expression::Form::kConstant || !count->constant.is_integer() || count->constant.integer() < 0) {
    throw ScriptError(limit.count.span, "LIMIT needs a whole number that is not negative");
  }
  const step::Limit step{static_cast<size_t>(count->constant.integer())};
  relation.node = Then(relation.node, step, relation.node->schema, site.alias);
  return relation;
}

}  // namespace trough
