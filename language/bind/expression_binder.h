#pragma once

#include <vector>

#include "language/bind/scope.h"

namespace trough {

/// Gives types and meaning to the expressions of one statement. Throws ScriptError.
class ExpressionBinder {
 public:
  explicit ExpressionBinder(Scope scope) : scope_(std::move(scope)) {}

  Named Bind(const syntax::Expression& expression) const;

  /// An item of a list, where `*` and ranges stand for several fields.
  std::vector<Named> BindItem(const syntax::Expression& item) const;
  std::vector<Named> BindList(std::span<const syntax::Expression> items) const;

  Expr BindCondition(const syntax::Expression& condition, std::string_view user) const;

 private:
  Named BindCall(const syntax::Expression& call) const;
  Named BindMember(const syntax::Expression& member) const;
  Expr BindOperator(const syntax::Expression& applied) const;

  Scope scope_;
};

/// Whether the expression is a comparison or the like, which Pig does not take for a value.
bool IsCondition(const syntax::Expression& expression);

}  // namespace trough
