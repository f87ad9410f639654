#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/data/type.h"
#include "engine/io/catalog.h"
#include "language/source.h"

/// A script as it was written. Nothing in it has been looked up or checked.
namespace trough::syntax {

struct Name {
  std::string text;
  Span span;
};

struct Expression {
  enum class Form : uint8_t {
    kName,      // text
    kPosition,  // $text
    kStar,
    kRange,     // operands[0] .. operands[1], of which an end that is left out is a kStar
    kNumber,    // text
    kString,    // text
    kWord,      // null, true or false, in lower case
    kCall,      // text(operands)
    kCast,      // (type)operands[0]
    kOperator,  // text, such as "+", "AND" or "IS NULL", applied to the operands
    kMember,    // operands[0].(operands[1], ...)
    kTuple,
    kBag,
    kMap,
  };

  Form form;
  Span span;
  std::string text;
  std::vector<Expression> operands;
  Type type;
};

struct Relation;

/// An operator's input: an alias, or a relation in brackets.
struct Input {
  Name alias;
  std::shared_ptr<const Relation> nested;
};

struct UsingClause {
  Using call;
  Span span;  // Of the name; empty if there is no clause.
};

struct Load {
  Name location;
  UsingClause loader;
  std::optional<Type> schema;
};

struct GenerateItem {
  Expression value;
  bool flatten = false;
  std::vector<Field> as;  // A field that was given no type is a bytearray.
  Span as_span;
};

struct Foreach {
  Input input;
  std::vector<GenerateItem> items;
};

struct Filter {
  Input input;
  Expression condition;
};

struct Group {
  Input input;
  std::vector<Expression> keys;  // None for ALL.
};

struct Distinct {
  Input input;
};

struct SortKey {
  Expression value;
  bool descending = false;
};

struct Order {
  Input input;
  std::vector<SortKey> keys;
};

struct Limit {
  Input input;
  Expression count;
};

struct Window {
  int64_t batches = 1;
  Span span;
};

struct Relation {
  std::variant<Load, Foreach, Filter, Group, Distinct, Order, Limit> operation;
  std::optional<Window> window;
  Span span;
};

struct Assignment {
  Name alias;
  Relation relation;
};

struct Store {
  Input input;
  Name location;
  UsingClause storer;
  Span span;
};

struct Dump {
  Input input;
};

struct Describe {
  Input input;
};

using Statement = std::variant<Assignment, Store, Dump, Describe>;

}  // namespace trough::syntax
