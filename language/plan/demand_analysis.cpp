#include "language/plan/demand_analysis.h"

#include "operators/expression/logic.h"

namespace trough {
namespace {

using Form = Expression::Form;

Demand AtLeastShape(Demand demand) {
  demand.Merge(Demand::Shape());
  return demand;
}

void Read(const Expr& expression, const Demand& result, Demand& row);

/// The demand on a bag, or on a relation's fields, from that on the chunk that holds its tuples; and the reverse.
Demand OfTuples(const Demand& columns, const Type& tuple) {
  return AtLeastShape(tuple.open() ? columns.Field(0) : columns);
}
Demand OfColumns(const Demand& tuples, const Type& tuple) {
  return tuple.open() ? Demand::OfField(0, AtLeastShape(tuples)) : tuples;
}

/// What an expression reads of its argument at `index`, when `result` is read of it.
Demand OfArgument(const Expression& e, size_t index, const Demand& result) {
  switch (e.form) {
    case Form::kField:
      return Demand::OfField(e.index, result);
    case Form::kLookup:
      return Demand::OfKey(e.name, IsComplex(e.type.storage()) ? Demand::Whole() : result);
    case Form::kTuple:
      return AtLeastShape(result.Field(index));
    case Form::kConditional:
      return index == 0 ? Demand::Whole() : result;
    case Form::kCast:
      return e.type.kind() == Kind::kMap && !IsComplex(e.type.element().storage()) ? result : Demand::Whole();
    case Form::kAggregate:
      return e.aggregate->reads_values ? Demand::Whole() : Demand::OfField(0, Demand::Shape());
    case Form::kEachTuple:
    case Form::kKeepTuples: {
      const bool keeps = e.form == Form::kKeepTuples;
      Demand columns;
      for (size_t i = 0; i < e.body.size(); ++i) {
        Read(e.body[i], keeps ? Demand::Whole() : AtLeastShape(OfColumns(result, e.type.element()).Field(i)), columns);
      }
      Demand tuples = OfTuples(columns, e.arguments[0]->type.element());
      if (keeps) tuples.Merge(result);
      return tuples;
    }
    default:
      return e.name == kIsNullName ? Demand::Shape() : Demand::Whole();
  }
}

void Read(const Expr& expression, const Demand& result, Demand& row) {
  if (expression->form == Form::kColumn) return row.Merge(Demand::OfField(expression->index, result));
  for (size_t i = 0; i < expression->arguments.size(); ++i) {
    Read(expression->arguments[i], OfArgument(*expression, i, result), row);
  }
}

void ReadAll(std::span<const Expr> expressions, Demand& row) {
  for (const Expr& expression : expressions) Read(expression, Demand::Whole(), row);
}

}  // namespace

Demand DemandOn(const Node& node, size_t input) {
  const Demand& own = node.demand;
  Demand row = Demand::Shape();
  std::visit(Cases{[&](const step::Project& project) {
                     for (size_t i = 0; i < project.columns.size(); ++i) {
                       if (own.Field(i).read()) Read(project.columns[i], own.Field(i), row);
                     }
                   },
                   [&](const step::Filter& filter) {
                     row.Merge(own);
                     Read(filter.condition, Demand::Whole(), row);
                   },
                   [&](const step::Unnest& unnest) {
                     row.Merge(own);
                     row.Merge(Demand::OfField(unnest.column, Demand::Shape()));
                   },
                   [&](const step::Group& group) {
                     row.Merge(OfColumns(own.Field(group.keys.size()), node.inputs[input]->schema));
                     ReadAll(group.keys, row);
                   },
                   [&](const step::Aggregation& aggregation) {
                     ReadAll(aggregation.keys, row);
                     for (size_t i = 0; i < aggregation.inputs.size(); ++i) {
                       const bool values = aggregation.aggregates[i]->reads_values;
                       Read(aggregation.inputs[i], values ? Demand::Whole() : Demand::Shape(), row);
                     }
                   },
                   [&](const step::Sort& sort) {
                     row.Merge(own);
                     ReadAll(sort.keys, row);
                   },
                   [&](const step::Store&) { row = Demand::Whole(); }, [&](const auto&) { row.Merge(own); }},
             node.step);
  return row;
}

void AnalyzeDemand(const Plan& plan) {
  std::vector<Node*> nodes = plan.Nodes();
  for (Node* node : nodes) node->demand = Demand::Shape();
  for (; !nodes.empty(); nodes.pop_back()) {
    Node& node = *nodes.back();
    if (auto* project = node.As<step::Project>()) {
      for (size_t i = 0; i < project->columns.size(); ++i) {
        if (!node.demand.Field(i).read()) project->columns[i] = Absent(project->columns[i]->type);
      }
    }
    for (size_t i = 0; i < node.inputs.size(); ++i) node.inputs[i]->demand.Merge(DemandOn(node, i));
  }
}

Demand LoaderDemand(const Node& load) {
  Demand fields = OfTuples(load.demand, load.schema);
  // How a tuple's or a bag's fields lie in the input is the cast's business, so a loader gives them whole.
  for (size_t i = 0; i < load.schema.fields().size(); ++i) {
    const Type& type = load.schema.fields()[i].type;
    const Kind kind = type.kind() == Kind::kMap ? type.element().kind() : type.kind();
    if (fields.Field(i).read() && kind != Kind::kBytearray) fields.Merge(Demand::OfField(i, Demand::Whole()));
  }
  return fields;
}

}  // namespace trough
