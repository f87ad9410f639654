#include "language/bind/generate.h"

#include <set>

#include <fmt/core.h>

#include "language/script_error.h"
#include "operators/expression/coercion.h"
#include "operators/expression/complex.h"

namespace trough {
namespace {

/// One value of a GENERATE. `*` and ranges make several from one item.
struct Part {
  const syntax::GenerateItem* item;
  Named named;
  bool unnests = false;
};

/// The type that AS asks for: where it gives none, the value keeps its own.
Type Refine(const Type& actual, const Type& declared) {
  if (declared.kind() == Kind::kBytearray || (declared.open() && actual.kind() == Kind::kTuple)) return actual;
  if (declared.kind() != actual.kind() || !IsComplex(actual.kind()) ||
      declared.fields().size() != actual.fields().size()) {
    return declared;
  }
  std::vector<Field> fields(declared.fields().begin(), declared.fields().end());
  for (size_t i = 0; i < fields.size(); ++i) fields[i].type = Refine(actual.fields()[i].type, fields[i].type);
  if (actual.kind() == Kind::kMap) return Type::Map(fields[0].type);
  return actual.kind() == Kind::kBag ? Type::Bag(fields[0].type, fields[0].name) : Type::Tuple(fields);
}

void ApplyAs(const syntax::GenerateItem& item, std::vector<Named>& fields) {
  if (item.as.empty()) return;
  if (fields.size() == 1 && fields[0].spread) fields = Spread(fields[0], item.as.size());
  if (fields.size() == 1 && item.as.size() > 1 && !item.flatten) {
    fields[0].value = CheckedCast(fields[0].value, Refine(fields[0].value->type, Type::Tuple(item.as)));
    return;
  }
  if (std::ranges::any_of(fields, &Named::spread)) throw BindError("AS cannot name fields whose number is unknown");
  if (fields.size() != item.as.size()) {
    throw BindError(fmt::format("AS names {} fields, but there are {}", item.as.size(), fields.size()));
  }
  for (size_t i = 0; i < fields.size(); ++i) {
    fields[i] = {CheckedCast(fields[i].value, Refine(fields[i].value->type, item.as[i].type)), item.as[i].name};
  }
}

Part MakePart(const syntax::GenerateItem& item, Named named) {
  const Kind kind = named.value->type.kind();
  if (!item.flatten || named.spread) return {&item, named};
  if (kind != Kind::kBag && kind != Kind::kMap && kind != Kind::kBytearray) return {&item, named};
  if (named.name.empty() && named.value->form == Expression::Form::kEachTuple) named.name = "null";  // As in Pig.
  named.value = BagToFlatten(named.value);
  // The items of an untyped array have as many fields as AS says.
  if (kind == Kind::kBytearray && item.as.size() > 1) {
    const Type& untyped = named.value->type.element().fields()[0].type;
    std::vector<Field> fields = item.as;
    for (Field& field : fields) field.type = untyped;
    const Named tuple{CastTo(ColumnRef(0, untyped), Type::Tuple(fields))};
    named.value = EachTuple(named.value, Spread(tuple, 0));
  }
  return {&item, named, true};
}

/// Makes each part a value, and has it refer to its column.
void Unnest(std::vector<Part>& parts, Generation& generation) {
  for (size_t i = 0; i < parts.size(); ++i) {
    Named& named = parts[i].named;
    if (named.value->type.kind() == Kind::kNull) named.value = CastTo(named.value, Kind::kBytearray);
    generation.values.push_back({named.value, named.name});
    if (parts[i].unnests) generation.unnested.push_back(i);
    named.value = ColumnRef(i, parts[i].unnests ? named.value->type.element() : named.value->type, named.name);
  }
}

}  // namespace

std::vector<Named> Spread(const Named& tuple, size_t declared) {
  const Type& type = tuple.value->type;
  if (type.kind() != Kind::kTuple) return {tuple};
  if (type.open() && declared == 0) return {{tuple.value, "", true}};
  std::vector<Named> fields;
  for (size_t i = 0; i < (type.open() ? declared : type.fields().size()); ++i) {
    const std::string name = type.open() ? "" : type.fields()[i].name;
    fields.push_back({FieldOf(tuple.value, i), name.empty() || tuple.name.empty() ? name : tuple.name + "::" + name});
  }
  return fields;
}

Generation BindGenerate(std::span<const syntax::GenerateItem> items, const ExpressionBinder& binder) {
  std::vector<Part> parts;
  for (const syntax::GenerateItem& item : items) {
    if (IsCondition(item.value)) {
      throw ScriptError(item.value.span, "a condition is not a value", "write (condition ? true : false)");
    }
    for (const Named& named : binder.BindItem(item.value)) parts.push_back(MakePart(item, named));
  }
  Generation generation;
  if (std::ranges::any_of(parts, &Part::unnests)) Unnest(parts, generation);

  std::set<std::string> names;
  auto part = parts.begin();
  for (const syntax::GenerateItem& item : items) {
    std::vector<Named> fields;
    for (; part != parts.end() && part->item == &item; ++part) {
      std::ranges::move(item.flatten ? Spread(part->named, item.as.size()) : std::vector{part->named},
                        std::back_inserter(fields));
    }
    const Span& span = item.as.empty() ? item.value.span : item.as_span;
    At(span, [&] { ApplyAs(item, fields); });
    for (const Named& field : fields) {
      if (!field.name.empty() && !names.insert(field.name).second) {
        throw ScriptError(span, fmt::format("two fields are called '{}'", field.name), "rename one with AS");
      }
      generation.fields.push_back(field);
    }
  }
  return generation;
}

NodePtr Generate(const Generation& generation, NodePtr input, const std::string& alias) {
  if (!generation.unnested.empty()) input = ProjectTo(input, generation.values, alias);
  std::vector<Field> columns = FieldsOf(generation.values);
  for (const size_t column : generation.unnested) {
    columns[column].type = generation.values[column].value->type.element();
    input = Then(input, step::Unnest{column}, Type::Tuple(columns), alias);
  }
  return ProjectTo(input, generation.fields, alias);
}

NodePtr ProjectTo(const NodePtr& input, std::span<const Named> fields, const std::string& alias) {
  const Expr row = MakeTuple(fields);
  if (row->type.open()) return Then(input, step::Project{{row}}, row->type, alias);
  step::Project project;
  for (size_t i = 0; i < fields.size(); ++i) project.columns.push_back(FieldOf(row, i));
  return Then(input, project, row->type, alias);
}

}  // namespace trough
