#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/data/table.h"
#include "operators/aggregate/accumulators.h"
#include "operators/expression/expression.h"
#include "web/data/query.h"

namespace trough {

/// A term as an expression of the engine. A number is a long or a double.
struct BoundTerm {
  Expr value;
  DataType type = DataType::kString;
  Expr text;  // Of an untyped column: it serves as a string even while all its cells look like something else.
};

/// A field of a served relation, as the protocol shows it.
struct SourceColumn {
  std::string id;
  BoundTerm bound;
};

/// An untyped field gets its type from its cells, and an unknown schema its width from the widest row.
std::vector<SourceColumn> SourceColumns(const Type& schema, const Table& rows);

/// Null in every row.
BoundTerm UnknownColumn();

/// Gives the meaning of the terms that stand for a column of the input, which every id and aggregate must, or throws.
using TermResolver = std::function<std::optional<BoundTerm>(const Term&)>;

/// These throw QueryError or BindError.
BoundTerm BindTerm(const Term& term, const TermResolver& resolve);
Expr BindCondition(const Term& term, const TermResolver& resolve);

struct BoundAggregate {
  std::shared_ptr<const Aggregate> aggregate;
  Expr input;
  DataType type;
};

BoundAggregate BindAggregate(const Term& call, const TermResolver& resolve);

}  // namespace trough
