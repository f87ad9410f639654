// FOREACH, and the statements of its block.

#include "language/bind/generate.h"
#include "language/bind/site.h"
#include "language/script_error.h"
#include "operators/expression/complex.h"
#include "operators/expression/nested.h"

namespace trough {
namespace {

using Form = syntax::Nested::Form;
using Overlap = Relation::Overlap;

bool HasBag(const Type& type) {
  return type.kind() == Kind::kBag || std::ranges::any_of(type.fields(), HasBag, &Field::type);
}

Expr NestedForeach(Expr bag, const ExpressionBinder& inside, std::span<const syntax::GenerateItem> items) {
  const Generation generation = BindGenerate(items, inside);
  if (!generation.unnested.empty()) bag = EachTuple(bag, generation.values);
  for (const size_t field : generation.unnested) bag = UnnestTuples(bag, field);
  return EachTuple(bag, generation.fields);
}

Expr NestedCross(std::span<const Named> bags) {
  Named product = bags.front();
  for (const Named& bag : bags.subspan(1)) {
    const Expr pairs = PairTuples(product.value, bag.value);
    const std::vector<Named> sides = ColumnsOf(pairs->type.element());
    std::vector<Named> fields = Spread({sides[0].value, product.name});
    std::ranges::move(Spread({sides[1].value, bag.name}), std::back_inserter(fields));
    product = {EachTuple(pairs, fields)};
  }
  return product.value;
}

Named BindNested(const syntax::Nested& nested, const ExpressionBinder& binder) {
  if (nested.form == Form::kValue) {
    const Expr value = binder.Bind(nested.operands[0]).value;
    return {value, value->type.kind() == Kind::kBag ? nested.alias.text : ""};
  }
  std::vector<Named> bags;
  for (size_t i = 0; i < (nested.form == Form::kCross ? nested.operands.size() : 1); ++i) {
    const Named operand = binder.Bind(nested.operands[i]);
    bags.push_back(
        {At(nested.operands[i].span, [&] { return AsBag(operand.value, "a nested operator"); }), operand.name});
  }
  const Expr& bag = bags.front().value;
  const ExpressionBinder inside =
      binder.Within(Scope(bag->type.element(), "bag " + std::string(nested.operands[0].span.text())));
  switch (nested.form) {
    case Form::kFilter:
      return {KeepTuples(bag, inside.BindCondition(nested.operands[1], "FILTER")), nested.alias.text};
    case Form::kOrder: {
      const Ordering order = inside.BindOrder(nested.keys);
      return {SortTuples(bag, order.keys, order.descending), nested.alias.text};
    }
    case Form::kDistinct:
      return {DistinctTuples(bag), nested.alias.text};
    case Form::kLimit:
      return {LimitTuples(bag, binder.Bind(nested.operands[1]).value), nested.alias.text};
    case Form::kForeach:
      return {NestedForeach(bag, inside, nested.items), nested.alias.text};
    default:
      return {NestedCross(bags), nested.alias.text};
  }
}

}  // namespace

Relation Bind(const syntax::Foreach& foreach, Site& site) {
  const Relation input = site.Resolve(foreach.input);
  ExpressionBinder binder = site.Over(input);
  for (const syntax::Nested& nested : foreach.block) binder.Define(nested.alias.text, BindNested(nested, binder));
  const Generation generation = BindGenerate(foreach.items, binder);

  const NodePtr rows = site.AfterScalars(input.with_bounds ? input.with_bounds : input.node);
  Relation result = input.With(Generate(generation, rows, site.alias));
  if (result.overlap == Overlap::kInBags) {
    result.overlap = HasBag(result.node->schema) ? Overlap::kInBags : Overlap::kNone;
    if (!generation.unnested.empty()) result.overlap = Overlap::kInRows;
  }
  return result;
}

}  // namespace trough
