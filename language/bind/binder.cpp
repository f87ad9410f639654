#include "language/bind/binder.h"

#include <fmt/core.h>

#include "engine/text/ascii.h"
#include "language/bind/external.h"
#include "language/bind/literal_load.h"
#include "language/bind/site.h"
#include "language/plan/explain.h"
#include "language/script_error.h"
#include "operators/expression/logic.h"

namespace trough {
namespace {

std::string DescribeSchema(const std::string& alias, const Type& schema) {
  if (schema.open()) return fmt::format("Schema for {} unknown.", alias);
  return fmt::format("{}: {{{}}}", alias, DescribeFields(schema.fields()));
}

/// True for every row, or else the job fails.
Expr Demanded(const Expr& condition, const std::string& failure) {
  return ChangingCall("ASSERT", Kind::kBoolean, {condition}, [failure](const Chunk& outcomes, Scratch& /*scratch*/) {
    if (std::ranges::count(outcomes.columns[0].cells<bool>(), false) != 0) throw RunError(failure);
    return outcomes.columns[0];
  });
}

class Binder {
 public:
  Binder(Names& names, Catalog& inputs, Catalog& outputs) : names_(names), inputs_(inputs), outputs_(outputs) {}

  void Add(std::span<const syntax::Statement> statements) {
    for (const syntax::Statement& statement : statements) std::visit([this](const auto& one) { Add(one); }, statement);
  }

  Plan Finish() { return std::move(plan_); }

 private:
  Site SiteAt(const syntax::Name& name) { return {names_, inputs_, name.text, name.span}; }

  void Define(const std::string& alias, const Relation& relation) {
    names_.relations["@"] = names_.relations[alias] = relation;
  }

  void Add(const syntax::Assignment& assignment) {
    Define(assignment.alias.text, BindRelation(assignment.relation, assignment.alias.text, names_, inputs_));
  }

  void Add(const syntax::Define& define) { names_.definitions[define.name.text] = define.meaning.call; }

  void Add(const syntax::DefineCommand& define) { names_.commands[define.name.text] = define.command; }
  void Add(const syntax::Register& library) { RegisterLibrary(library, names_); }

  void Add(const syntax::MacroCall& call) {
    std::map<std::string, Relation> outer = names_.relations;
    Add(call.body);
    std::swap(outer, names_.relations);
    const Names inner{outer};
    for (const syntax::Name& result : call.results) Define(result.text, inner.Find(result));
  }

  void Add(const syntax::Split& split) {
    const Relation input = SiteAt(split.input.alias).Resolve(split.input);
    std::vector<Relation> parts;
    for (const syntax::Split::Branch& branch : split.branches) {
      Site site = SiteAt(branch.alias);
      Expr condition =
          branch.condition ? site.Over(input).BindCondition(*branch.condition, "IF") : Constant(Value(true));
      for (const syntax::Split::Branch& other : split.branches) {
        if (branch.condition || !other.condition) continue;
        const Expr taken = site.Over(input).BindCondition(*other.condition, "IF");
        condition = And(condition, branch.keeps_nulls ? Or(IsNull(taken), Not(taken)) : Not(taken));
      }
      parts.push_back(KeepRows(input, condition, site));
    }
    for (size_t i = 0; i < parts.size(); ++i) Define(split.branches[i].alias.text, parts[i]);
  }

  void Add(const syntax::Assert& check) {
    Site site = SiteAt(check.input.alias);
    const Relation input = site.Resolve(check.input);
    const Expr condition = site.Over(input).BindCondition(check.condition, "ASSERT");
    const std::string failure = fmt::format("an assertion on {} failed: {}", input.node->alias, check.message);
    Define(site.alias, KeepRows(input, Demanded(condition, failure), site));
  }

  void Add(const syntax::Store& store) {
    const NodePtr node = SiteAt(store.input.alias).Resolve(store.input).node;
    const StoreRequest request{node->alias, store.location.text, names_.Expand(store.storer.call), node->schema,
                               node->stream()};
    const StorePlan sink = At(store.storer.span.source ? store.storer.span : store.location.span, store.span,
                              [&] { return outputs_.BindStore(request); });
    Output(node, {store.location.text, sink});
  }

  void Add(const syntax::Show& show) {
    using What = syntax::Show::What;
    const NodePtr node = SiteAt(show.input.alias).Resolve(show.input).node;
    if (show.what == What::kRows) Dump(node);
    if (show.what == What::kSchema) Print(DescribeSchema(node->alias, node->schema));
    if (show.what == What::kPlan) Print(std::string(Trim(Explain({{node}}))));
    if (show.what == What::kSamples) Illustrate(node, show.input.alias.span);
  }

  /// The schema and the first rows of each relation on the way to this one.
  void Illustrate(const NodePtr& last, const Span& span) {
    if (last->stream())
      throw ScriptError(span, "ILLUSTRATE needs a static relation", "DUMP a LIMIT of a stream instead");
    for (const Node* node : Plan{{last}}.Nodes()) {
      const auto named = names_.relations.find(node->alias);
      if (named == names_.relations.end() || named->second.node.get() != node) continue;
      Print(DescribeSchema(node->alias, node->schema));
      Dump(Then(named->second.node, step::Limit{Constant(Value(int64_t{3}))}, node->schema, node->alias));
    }
  }

  void Dump(const NodePtr& node) { Output(node, {"", outputs_.BindDump(node->schema, node->stream())}); }

  /// Prints text as it is, in its turn among the other outputs.
  void Print(const std::string& text) {
    const NodePtr node = LoadLiteral(text);
    Output(node, {"", outputs_.BindStore({"", "stdout:", {"PigStorage"}, node->schema})});
  }

  void Output(const NodePtr& node, step::Store store) {
    plan_.outputs.push_back(Then(node, std::move(store), node->schema, node->alias));
  }

  Names& names_;
  Catalog& inputs_;
  Catalog& outputs_;
  Plan plan_;
};

}  // namespace

Plan Bind(std::span<const syntax::Statement> statements, Names& names, Catalog& inputs, Catalog& outputs) {
  Binder binder(names, inputs, outputs);
  binder.Add(statements);
  return binder.Finish();
}

}  // namespace trough
