#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "engine/io/catalog.h"
#include "operators/steps/aggregation.h"
#include "operators/steps/sort.h"

namespace trough {

/// The steps of a plan. Each stands for the operator of the same name in operators/steps, which says what it does.
namespace step {

struct Load {
  std::string location;
  std::string loader;
  LoadPlan plan;
};

struct Project {
  std::vector<Expr> columns;
};

struct Filter {
  Expr condition;
};

struct Unnest {
  size_t column;
};

struct Window {
  int64_t batches;
};

struct Group {
  std::vector<Expr> keys;
};

using Aggregation = AggregationSpec;
using Sort = Ordering;

struct Limit {
  size_t count;
};

struct Store {
  std::string location;  // Empty for DUMP and DESCRIBE.
  StorePlan plan;
};

}  // namespace step

struct Node;
using NodePtr = std::shared_ptr<Node>;

/// One step, and through its inputs all that it depends on. Several nodes may share an input.
struct Node {
  using Step = std::variant<step::Load, step::Project, step::Filter, step::Unnest, step::Window, step::Group,
                            step::Aggregation, step::Sort, step::Limit, step::Store>;

  Step step;
  std::vector<NodePtr> inputs;
  Type schema;
  std::string alias;  // Of the statement that it came from.
  bool stream = false;
  Demand demand = Demand::Whole();  // What its consumers read, by column.

  const NodePtr& input() const { return inputs.front(); }

  template <typename Kind>
  Kind* As() {
    return std::get_if<Kind>(&step);
  }
};

/// A step over `input`, for the statement that defines `alias`.
NodePtr Then(NodePtr input, Node::Step step, Type schema, std::string alias);

/// A checked script. Only what leads to an output is in it.
struct Plan {
  std::vector<NodePtr> outputs;  // In the order of the script.

  /// Every node once, after its inputs.
  std::vector<Node*> Nodes() const;
};

/// Builds a visitor for std::visit from lambdas.
template <typename... Lambdas>
struct Cases : Lambdas... {
  using Lambdas::operator()...;
};

}  // namespace trough
