#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/data/type.h"
#include "engine/io/catalog.h"
#include "language/source.h"
#include "operators/external/external_command.h"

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

struct SortKey {
  Expression value;
  bool descending = false;
};

/// A statement in the block of a FOREACH.
struct Nested {
  enum class Form : uint8_t { kValue, kFilter, kOrder, kDistinct, kLimit, kForeach, kCross };

  Name alias;
  Form form = Form::kValue;
  std::vector<Expression> operands;  // The value; or the bags, and then FILTER's condition or LIMIT's count.
  std::vector<SortKey> keys;
  std::vector<GenerateItem> items;
};

struct Foreach {
  Input input;
  std::vector<Nested> block;
  std::vector<GenerateItem> items;
};

struct Filter {
  Input input;
  Expression condition;
};

/// An input of GROUP or JOIN.
struct Keyed {
  Input input;
  std::vector<Expression> keys;  // None for ALL.
  bool inner = false;            // Of a COGROUP: groups without a row of this input are dropped.
  bool preserved = false;        // Of a JOIN: its rows without a match are kept.
};

struct Group {
  std::vector<Keyed> inputs;
};

struct Join {
  std::vector<Keyed> inputs;  // Without keys, it is a CROSS.
};

struct Union {
  std::vector<Input> inputs;
  bool by_name = false;
};

struct Cube {
  struct Clause {
    bool rollup = false;
    std::vector<Expression> dimensions;
  };

  Input input;
  std::vector<Clause> clauses;
};

struct Sample {
  Input input;
  Expression share;
};

/// Another name for a relation.
struct Same {
  Input input;
};

struct Distinct {
  Input input;
};

struct Rank {
  Input input;
  std::vector<SortKey> keys;
  bool dense = false;
};

struct Order {
  Input input;
  std::vector<SortKey> keys;
};

struct Limit {
  Input input;
  Expression count;
};

struct StreamThrough {
  Input input;
  std::variant<Name, ExternalCommand> command;
  Type schema = Kind::kTuple;
};

/// A number of batches, or with a unit a length of time.
struct Length {
  int64_t count = 1;
  Millis unit = 0;
  Span span;
};

struct Window {
  enum class Form : uint8_t { kSliding, kAll, kSession };

  Form form = Form::kSliding;
  Length length;
  std::optional<Length> slide;
  Span span;
};

struct Relation {
  std::variant<Load, Foreach, Filter, Group, Join, Union, Cube, Sample, Same, Distinct, Rank, Order, Limit,
               StreamThrough>
      operation;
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

/// DUMP, DESCRIBE, EXPLAIN or ILLUSTRATE.
struct Show {
  enum class What : uint8_t { kRows, kSchema, kPlan, kSamples };

  What what;
  Input input;
};

struct Split {
  struct Branch {
    Name alias;
    std::optional<Expression> condition;  // None for OTHERWISE.
    bool keeps_nulls = false;             // OTHERWISE ALL.
  };

  Input input;
  std::vector<Branch> branches;
};

struct Assert {
  Input input;
  Expression condition;
  std::string message;
};

/// A name for a function, loader or storer with its arguments.
struct Define {
  Name name;
  UsingClause meaning;
};

struct DefineCommand {
  Name name;
  ExternalCommand command;
};

/// A file of Python UDFs, or a jar.
struct Register {
  Name file;
  bool python = false;
  std::string prefix;  // Of its functions' names, with the dot.
};

struct MacroCall;

using Statement = std::variant<Assignment, Store, Show, Split, Assert, Define, DefineCommand, Register, MacroCall>;

/// A macro's body with its arguments put in. Of the aliases that it defines, only `results` outlive it.
struct MacroCall {
  std::vector<Name> results;
  std::vector<Statement> body;
};

}  // namespace trough::syntax
