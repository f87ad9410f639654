#pragma once

#include <vector>

#include "language/bind/relation.h"
#include "language/bind/scope.h"

namespace trough {

/// Gives types and meaning to the expressions of one statement. Throws ScriptError.
class ExpressionBinder {
 public:
  /// What an expression can see besides its row.
  struct Surroundings {
    const Names* names;
    std::function<Expr(const std::string& alias)> scalar;  // A relation's one row; null if there is no such relation.
    std::optional<WindowBounds> window;
  };

  ExpressionBinder(Scope scope, Surroundings surroundings)
      : scope_(std::move(scope)), surroundings_(std::move(surroundings)) {}

  /// For expressions over other fields, such as a bag's.
  ExpressionBinder Within(Scope scope) const;

  void Define(const std::string& alias, Named value) { scope_.Define(alias, std::move(value)); }

  Named Bind(const syntax::Expression& expression) const;

  /// An item of a list, where `*` and ranges stand for several fields.
  std::vector<Named> BindItem(const syntax::Expression& item) const;
  std::vector<Named> BindList(std::span<const syntax::Expression> items) const;

  Expr BindCondition(const syntax::Expression& condition, std::string_view user) const;

  Ordering BindOrder(std::span<const syntax::SortKey> keys) const;

 private:
  Named BindCall(const syntax::Expression& call) const;
  Named BindMember(const syntax::Expression& member) const;
  Expr BindOperator(const syntax::Expression& applied) const;

  Scope scope_;
  Surroundings surroundings_;
};

/// Whether the expression is a comparison or the like, which Pig does not take for a value.
bool IsCondition(const syntax::Expression& expression);

}  // namespace trough
