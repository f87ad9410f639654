#pragma once

#include <map>
#include <string>
#include <vector>

#include "language/syntax/tree.h"
#include "operators/expression/expression.h"

namespace trough {

/// The fields that names and positions refer to: those of a relation's rows, or of one tuple.
class Scope {
 public:
  /// `owner` names them in an error, as in "relation words".
  Scope(const Type& schema, std::string owner);

  /// The fields of a tuple, or of an untyped value that should hold one.
  static Scope Inside(const Expr& tuple, std::string owner);

  /// A name or a position. A name may leave out its prefixes, such as "staff::", while that is unambiguous.
  Named Resolve(const syntax::Expression& field) const;

  Named At(size_t index) const;
  bool Has(const std::string& name) const;

  /// Adds an alias of a nested block, which hides a field of the same name.
  void Define(const std::string& alias, Named value) { locals_[alias] = std::move(value); }

  /// The fields of `*` or of a range.
  std::vector<Named> Expand(const syntax::Expression& fields) const;

 private:
  Scope() = default;

  size_t IndexOf(const syntax::Expression& field) const;

  Expr open_;  // If the fields are unknown, the tuple that has them.
  std::vector<Named> fields_;
  std::map<std::string, Named> locals_;
  std::string owner_;
};

}  // namespace trough
