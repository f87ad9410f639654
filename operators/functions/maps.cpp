#include <fmt/core.h>

#include "engine/base/error.h"
#include "engine/data/cast.h"
#include "engine/text/pig_text.h"
#include "operators/expression/complex.h"
#include "operators/expression/nested.h"
#include "operators/functions/function.h"
#include "operators/functions/map_to_bags.h"

namespace trough {
namespace {

using Text = std::string_view;

Expr MapArgument(const Invocation& call) {
  call.RequireCount(1, 1);
  const Expr& value = call.arguments[0].value;
  const Type& type = value->type;
  if (type.kind() == Kind::kMap) return value;
  if (type.kind() != Kind::kBytearray && type.kind() != Kind::kNull) {
    throw BindError(fmt::format("{} needs a map, but this is of type {}", call.name, type.ToString()));
  }
  return CastTo(value, Type::Map(type.json() ? type : Type()));
}

Column MapsOfPairs(const Chunk& arguments, Scratch& scratch) {
  const Column& pairs = *arguments.columns[0].child;
  return MapRows<Value, Range>(arguments, scratch.arena, [&](Range bag) {
    const std::span<Value> entries = scratch.arena.Allocate<Value>(size_t{2} * bag.size);
    size_t size = 0;
    for (Row row = bag.begin; row < bag.begin + bag.size; ++row) {
      if (pairs.child[0].IsNull(row)) continue;
      for (const Column& field : pairs.children()) entries[size++] = Box(field, row, scratch.arena);
    }
    return MakeMap(entries.first(size));
  });
}

Named BindToMap(const Invocation& call) {
  if (call.arguments.size() != 1) return {MakeMap(call.values())};
  const Expr& bag = call.arguments[0].value;
  const Type tuple = bag->type.kind() == Kind::kBag ? bag->type.element() : Type();
  if (!tuple.open() && tuple.fields().size() != 2)
    throw BindError("TOMAP needs keys and values in turn, or one bag of (key, value) pairs");
  const Type values = tuple.open() ? Type() : tuple.fields()[1].type;
  const Expr pairs = CastTo(bag, Type::Bag(Type::Tuple({{"", Kind::kChararray}, {"", values}})));
  return {Call("TOMAP", Type::Map(values.kind() == Kind::kAddress ? Kind::kChararray : values), {pairs}, MapsOfPairs)};
}

Column Keys(const Chunk& maps, Scratch& scratch) {
  return MapToBags<Text, Value>(maps, scratch.arena, [](BagItems<Text>& keys, const Value& map) {
    for (size_t i = 0; i < map.items().size(); i += 2) keys.emplace_back(map.items()[i].text());
    return true;
  });
}

Column Values(const Chunk& maps, Scratch& scratch) {
  return MapToBags<Value, Value>(maps, scratch.arena, [](BagItems<Value>& values, const Value& map) {
    for (size_t i = 1; i < map.items().size(); i += 2) values.emplace_back(map.items()[i]);
    return true;
  });
}

Expr ValueList(const Invocation& call) {
  const Expr map = MapArgument(call);
  return CastTo(Call("VALUELIST", BagOf(Type()), {map}, Values), BagOf(map->type.element()));
}

Value Inverse(Scratch& scratch, Value map) {
  struct Entry {
    Text value;
    const Value* key;
  };
  Arena& arena = scratch.arena;
  const std::span<const Value> items = map.items();
  std::span<Entry> entries = arena.Allocate<Entry>(items.size() / 2);
  size_t count = 0;
  for (size_t i = 0; i < items.size(); i += 2) {
    if (!items[i + 1].null()) entries[count++] = {TextOf(items[i + 1], arena), &items[i]};
  }
  entries = entries.first(count);
  std::ranges::sort(entries, {}, [](const Entry& entry) { return std::pair(entry.value, entry.key); });
  const std::span<Value> keys = arena.Allocate<Value>(count);
  const std::span<Value> inverse = arena.Allocate<Value>(2 * count);
  size_t size = 0;
  for (size_t begin = 0, end = 0; begin < count; begin = end) {
    for (; end < count && entries[end].value == entries[begin].value; ++end)
      keys[end] = Value::Tuple({entries[end].key, 1});
    inverse[size++] = Value(entries[begin].value);
    inverse[size++] = Value::Bag(keys.subspan(begin, end - begin));
  }
  return Value::Map(inverse.first(size));
}

}  // namespace

void RegisterMapFunctions(FunctionRegistry& registry) {
  registry.BeginFamily("Maps and JSON objects");
  registry.Add({"TOMAP", "key, value, ...",
                "A map from keys and values in turn, or from one bag of (key, value) pairs. Null keys are left out, "
                "and of equal keys the last counts.",
                "TOMAP('a', 1, 'b', 2)", "[a#1,b#2]"},
               BindToMap);
  registry.Add(
      {"KEYSET", "map", "A bag of the keys.", "KEYSET(['a'#1, 'b'#1])", "{(a),(b)}"},
      [](const Invocation& call) { return Named{Call("KEYSET", BagOf(Kind::kChararray), {MapArgument(call)}, Keys)}; });
  registry.Add({"VALUELIST", "map", "A bag of the values.", "VALUELIST(['a'#1, 'b'#1])", "{(1),(1)}"},
               [](const Invocation& call) { return Named{ValueList(call)}; });
  registry.Add({"VALUESET", "map", "A bag of the distinct values.", "VALUESET(['a'#1, 'b'#1])", "{(1)}"},
               [](const Invocation& call) { return Named{DistinctTuples(ValueList(call))}; });
  registry.Add({"INVERSEMAP", "map", "A map from each value that is not null, as text, to a bag of its keys.",
                "INVERSEMAP(['a'#1, 'b'#1])", "[1#{(a),(b)}]"},
               [](const Invocation& call) {
                 return Named{Call("INVERSEMAP", Kind::kMap, {MapArgument(call)}, Scalar(&Inverse).kernel)};
               });
}

}  // namespace trough
