#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "engine/data/value.h"

namespace trough {

/// A request to a data source that cannot be answered.
class QueryError : public std::runtime_error {
 public:
  /// `reason` is a literal: one of the protocol's names for errors.
  explicit QueryError(const std::string& message, std::string_view reason = "invalid_query")
      : std::runtime_error(message), reason_(reason) {}

  std::string_view reason() const { return reason_; }

 private:
  std::string_view reason_;
};

/// The types of the Google data source protocol. The three of time are held as datetimes in UTC: a date at its
/// midnight, and a time of day on 1 January 1970.
enum class DataType : uint8_t {
  kString,
  kNumber,
  kBoolean,
  kDate,
  kDateTime,
  kTimeOfDay,
  kUnknown,  // Of an untyped column with no value in it. It passes for any type, and is sent as a string.
};

std::string_view DataTypeName(DataType type);

/// An expression of the query language, as written.
struct Term {
  enum class Form : uint8_t { kColumn, kLiteral, kAggregate, kFunction, kOperator };

  Form form = Form::kColumn;
  std::string name;  // A column's id, a literal's content, or the rest's name in lower case.
  std::vector<Term> arguments;
  DataType type = DataType::kString;  // Of a literal.
  std::string text;                   // Its normal spelling, which is equal exactly if two terms are.
  size_t depth = 0;

  bool aggregates() const;
};

/// The parameter `tq`.
struct Query {
  struct Order {
    Term term;
    bool descending = false;
  };

  /// A label or a pattern.
  struct Note {
    Term term;
    std::string text;
  };

  std::vector<Term> select;  // Empty for all columns.
  std::vector<Term> where;   // At most one.
  std::vector<Term> group_by;
  std::vector<Term> pivot;
  std::vector<Order> order_by;
  size_t skipping = 1;
  size_t limit = UINT32_MAX;  // None of these three is greater.
  size_t offset = 0;
  std::vector<Note> labels;
  std::vector<Note> formats;
  bool no_format = false;
  bool no_values = false;
};

/// Throws QueryError.
Query ParseQuery(std::string_view text);

}  // namespace trough
