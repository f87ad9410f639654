#pragma once

#include <string>
#include <vector>

#include "language/bind/expression_binder.h"
#include "language/bind/relation.h"

namespace trough {

/// One relational operator in a script, while it is being bound. Everything here throws ScriptError.
class Site {
 public:
  Site(Names& names, Catalog& catalog, std::string alias, Span span, std::optional<syntax::Window> window = {})
      : names(names), catalog(catalog), alias(std::move(alias)), span(std::move(span)), window(std::move(window)) {}

  Relation Resolve(const syntax::Input& input);

  /// A binder for expressions over the rows of `input`.
  ExpressionBinder Over(const Relation& input);

  /// `rows`, once the relations that this site's expressions have used as scalars are ready.
  NodePtr AfterScalars(NodePtr rows);

  Names& names;
  Catalog& catalog;
  std::string alias;
  Span span;
  std::optional<syntax::Window> window;

 private:
  std::map<std::string, NodePtr> scalars_;
};

Relation BindRelation(const syntax::Relation& relation, const std::string& alias, Names& names, Catalog& catalog);

/// The rows of `input` for which a condition that was bound at this site is true.
Relation KeepRows(const Relation& input, const Expr& condition, Site& site);

// One for each operator, in the files of this folder.
Relation Bind(const syntax::Load& load, Site& site);
Relation Bind(const syntax::Foreach& foreach, Site& site);
Relation Bind(const syntax::Filter& filter, Site& site);
Relation Bind(const syntax::Sample& sample, Site& site);
Relation Bind(const syntax::Same& same, Site& site);
Relation Bind(const syntax::Distinct& distinct, Site& site);
Relation Bind(const syntax::Order& order, Site& site);
Relation Bind(const syntax::Rank& rank, Site& site);
Relation Bind(const syntax::Limit& limit, Site& site);
Relation Bind(const syntax::StreamThrough& stream, Site& site);
Relation Bind(const syntax::Group& group, Site& site);
Relation Bind(const syntax::Cube& cube, Site& site);
Relation Bind(const syntax::Join& join, Site& site);
Relation Bind(const syntax::Union& all, Site& site);

}  // namespace trough
