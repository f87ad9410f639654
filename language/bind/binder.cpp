#include "language/bind/binder.h"

#include <fmt/core.h>

#include "language/bind/literal_load.h"
#include "language/bind/relation_binder.h"
#include "language/script_error.h"

namespace trough {
namespace {

/// Prints text as it is, in its turn among the other outputs.
NodePtr Print(const std::string& line, const std::string& alias, Catalog& catalog) {
  const NodePtr text = LoadLiteral(line, alias);
  const StorePlan plan = catalog.BindStore({alias, "stdout:", {"PigStorage"}, text->schema});
  return Then(text, step::Store{"", plan}, text->schema, alias);
}

}  // namespace

Plan Bind(std::span<const syntax::Statement> statements, Catalog& catalog) {
  RelationBinder relations(catalog);
  Plan plan;
  const Cases bind{
      [&](const syntax::Assignment& assignment) { relations.Define(assignment.alias.text, assignment.relation); },
      [&](const syntax::Store& store) {
        const NodePtr node = relations.Resolve(store.input).node;
        const StorePlan sink = At(store.storer.span.source ? store.storer.span : store.location.span, store.span, [&] {
          return catalog.BindStore({node->alias, store.location.text, store.storer.call, node->schema, node->stream});
        });
        plan.outputs.push_back(Then(node, step::Store{store.location.text, sink}, node->schema, node->alias));
      },
      [&](const syntax::Dump& dump) {
        const NodePtr node = relations.Resolve(dump.input).node;
        const step::Store print{"", catalog.BindDump(node->schema, node->stream)};
        plan.outputs.push_back(Then(node, print, node->schema, node->alias));
      },
      [&](const syntax::Describe& describe) {
        const NodePtr node = relations.Resolve(describe.input).node;
        const std::string line = node->schema.open()
                                     ? fmt::format("Schema for {} unknown.", node->alias)
                                     : fmt::format("{}: {{{}}}", node->alias, DescribeFields(node->schema.fields()));
        plan.outputs.push_back(Print(line, node->alias, catalog));
      }};
  for (const syntax::Statement& statement : statements) std::visit(bind, statement);
  return plan;
}

}  // namespace trough
