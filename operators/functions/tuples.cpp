#include <fmt/core.h>

#include "engine/base/error.h"
#include "engine/text/regex.h"
#include "operators/expression/complex.h"
#include "operators/expression/logic.h"
#include "operators/functions/function.h"

namespace trough {
namespace {

constexpr size_t kMostCubeDimensions = 12;

void RequireKnownFields(const Invocation& call) {
  if (std::ranges::any_of(call.arguments, &Named::spread)) {
    throw BindError(fmt::format("{} needs to know the fields of '*'", call.name), "give the relation a schema with AS");
  }
}

Named BindArity(const Invocation& call) {
  const bool whole = call.arguments.size() == 1 && call.arguments[0].value->type.kind() == Kind::kTuple;
  const Named tuple{whole ? call.arguments[0].value : MakeTuple(call.arguments)};
  return {CastTo(FunctionRegistry::Builtin().Find("SIZE")->bind({call.name, {tuple}}).value, Kind::kInt)};
}

Named BindPluck(const Invocation& call) {
  if (call.settings.empty())
    throw BindError("PluckTuple needs a prefix", "write DEFINE pluck PluckTuple('a::'); and then pluck(*)");
  RequireKnownFields(call);
  const std::string& prefix = call.settings[0];
  const bool wanted = call.Choice(1, "true", "false", true);
  RegexMatch match{Regex(prefix, Regex::Extent::kWholeText)};
  std::vector<Named> plucked;
  for (const Named& field : call.arguments) {
    if ((field.name.starts_with(prefix) || match.Find(field.name)) == wanted) plucked.push_back(field);
  }
  return {MakeTuple(plucked), "plucked"};
}

/// A bag with `count` tuples of the arguments, in which those that `is_total(tuple, dimension)` picks are blanked.
Named Totals(const Invocation& call, size_t count, const std::function<bool(size_t, size_t)>& is_total) {
  RequireKnownFields(call);
  std::vector<Named> values = call.arguments;
  std::vector<Named> markers = call.arguments;
  for (size_t i = 0; i < values.size(); ++i) {
    Expr& value = values[i].value;
    if (value->type.kind() == Kind::kAddress) value = CastTo(value, Kind::kChararray);
    const Type type = value->type;
    const bool text = type.kind() == Kind::kChararray || type.kind() == Kind::kBytearray;
    if (text) value = Conditional(IsNull(value), Constant(Value(std::string_view("unknown")), type), value);
    markers[i].value = Constant(text && !call.settings.empty() ? Value(call.settings[0]) : Value(), type);
  }
  std::vector<Named> tuples;
  for (size_t tuple = 0; tuple < count; ++tuple) {
    std::vector<Named> fields;
    for (size_t i = 0; i < values.size(); ++i) fields.push_back(is_total(tuple, i) ? markers[i] : values[i]);
    tuples.push_back({MakeTuple(fields)});
  }
  return {MakeBag(tuples), "dimensions"};
}

Named BindCube(const Invocation& call) {
  call.RequireCount(1, kMostCubeDimensions);
  const size_t width = call.arguments.size();
  return Totals(call, size_t{1} << width,
                [width](size_t tuple, size_t dimension) { return (tuple >> (width - 1 - dimension)) % 2 == 1; });
}

Named BindRollup(const Invocation& call) {
  call.RequireCount(1, SIZE_MAX);
  const size_t width = call.arguments.size();
  return Totals(call, width + 1, [width](size_t tuple, size_t dimension) { return dimension + tuple >= width; });
}

}  // namespace

void RegisterTupleFunctions(FunctionRegistry& registry) {
  registry.BeginFamily("Tuples");
  registry.Add({"TOTUPLE", "value, ...", "A tuple of the values.", "TOTUPLE('a', 1)", "(a,1)"},
               [](const Invocation& call) { return Named{MakeTuple(call.arguments)}; });
  registry.Add({"ARITY", "tuple", "The number of fields in a tuple, or in the row for `*`, as an int.",
                "ARITY(STRSPLIT('a b c'))", "3"},
               BindArity);
  registry.Add({"PluckTuple", "field, ...",
                "A tuple of the fields whose names start with a prefix, or match it as a pattern; with `'false'` after "
                "the prefix, of the others. The example's row has `a::x` = 1 and `b::x` = 2.",
                "DEFINE f PluckTuple('b::'); f(*)", "(2)"},
               BindPluck);
  registry.Add({"CubeDimensions", "value, ...",
                "A bag with a tuple for each way to blank some of up to 12 values. A null text becomes `unknown`. "
                "After `DEFINE f CubeDimensions('all')`, `f` blanks text with `all`.",
                "CubeDimensions('a', 'b')", "{(a,b),(a,),(,b),(,)}"},
               BindCube);
  registry.Add({"RollupDimensions", "value, ...", "The same, but blanking only from the right.",
                "RollupDimensions('a', 'b')", "{(a,b),(a,),(,)}"},
               BindRollup);
}

}  // namespace trough
