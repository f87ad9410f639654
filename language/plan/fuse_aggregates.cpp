#include "language/plan/fuse_aggregates.h"

#include "operators/expression/complex.h"
#include "operators/expression/logic.h"

namespace trough {
namespace {

using Form = Expression::Form;

/// Rewrites expressions over a GROUP's keys and bag into expressions over its keys and aggregates.
class Fusion {
 public:
  explicit Fusion(Node& group) : spec_{.keys = group.As<step::Group>()->keys} {
    const std::span<const Field> fields = group.schema.fields();
    fields_.assign(fields.begin(), fields.end() - 1);
    for (const Named& column : ColumnsOf(group.input()->schema)) row_.push_back(column.value);
  }

  Expr Rewrite(const Expr& expression) {
    if (expression->form == Form::kAggregate) {
      if (const std::optional<Tuples> tuples = AsRows(expression->arguments[0])) return Add(expression, *tuples);
    }
    needs_bags_ |= IsBag(expression);
    return WithArguments(expression, [&](const Expr& argument) { return Rewrite(argument); });
  }

  bool needs_bags() const { return needs_bags_; }
  const step::Aggregation& spec() const { return spec_; }
  Type schema() const { return Type::Tuple(fields_); }

 private:
  /// The tuples of a bag, told in terms of the rows that were grouped.
  struct Tuples {
    std::vector<Expr> fields;
    Expr condition;  // Which rows have a tuple; missing if all do.
  };

  bool IsBag(const Expr& expression) const {
    return expression->form == Form::kColumn && expression->index == spec_.keys.size();
  }

  std::optional<Tuples> AsRows(const Expr& bag) const {
    if (IsBag(bag)) return Tuples{row_};
    if (bag->form != Form::kEachTuple && bag->form != Form::kKeepTuples) return std::nullopt;
    std::optional<Tuples> tuples = AsRows(bag->arguments[0]);
    if (!tuples) return std::nullopt;
    std::vector<Expr> body;
    for (const Expr& part : bag->body) body.push_back(Substitute(part, tuples->fields));
    if (bag->form == Form::kEachTuple) return Tuples{body, tuples->condition};
    return Tuples{tuples->fields, tuples->condition ? And(tuples->condition, body[0]) : body[0]};
  }

  /// Every aggregate skips nulls, so a row that a nested FILTER drops is passed as a null.
  Expr Add(const Expr& call, const Tuples& tuples) {
    const Expr& value = tuples.fields[0];
    const Expr input = tuples.condition ? Conditional(tuples.condition, value, Constant(Value())) : value;
    size_t index = 0;
    while (index < names_.size() && !(names_[index] == call->name && Equivalent(spec_.inputs[index], input))) ++index;
    if (index == names_.size()) {
      names_.push_back(call->name);
      spec_.aggregates.push_back(call->aggregate);
      spec_.inputs.push_back(input);
      fields_.push_back({call->name + "(" + ToString(input) + ")", call->type});
    }
    const size_t column = spec_.keys.size() + index;
    return ColumnRef(column, call->type, fields_[column].name);
  }

  step::Aggregation spec_;
  std::vector<std::string> names_;  // Of the aggregates.
  std::vector<Field> fields_;
  std::vector<Expr> row_;
  bool needs_bags_ = false;
};

}  // namespace

void FuseAggregates(Node& node) {
  auto* project = node.As<step::Project>();
  if (project == nullptr) return;
  std::vector<Node*> filters;
  Node* group = node.input().get();
  for (; group->As<step::Filter>() != nullptr; group = group->input().get()) filters.insert(filters.begin(), group);
  if (group->As<step::Group>() == nullptr) return;

  Fusion fusion(*group);
  std::vector<Expr> columns;
  std::vector<Expr> conditions;
  for (const Expr& column : project->columns) columns.push_back(fusion.Rewrite(column));
  for (Node* filter : filters) conditions.push_back(fusion.Rewrite(filter->As<step::Filter>()->condition));
  if (fusion.needs_bags()) return;

  NodePtr input = Then(group->input(), fusion.spec(), fusion.schema(), group->alias);
  for (size_t i = 0; i < filters.size(); ++i) {
    input = Then(input, step::Filter{conditions[i]}, fusion.schema(), filters[i]->alias);
  }
  project->columns = std::move(columns);
  node.inputs = {input};
}

}  // namespace trough
