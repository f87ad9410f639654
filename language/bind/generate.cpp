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

/// The fields that FLATTEN makes of a tuple. AS tells how many an open one has.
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

void ApplyAs(const syntax::GenerateItem& item, std::vector<Named>& fields) {
  if (item.as.empty()) return;
  if (fields.size() == 1 && fields[0].spread) fields = Spread(fields[0], item.as.size());
  if (fields.size() == 1 && item.as.size() > 1 && !item.flatten) {
    fields[0].value = CheckedCast(fields[0].value, Refine(fields[0].value->type, Type::Tuple(item.as)));
    return;
  }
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

/// Puts the parts into columns and unnests the bags among them; each part then refers to its column.
NodePtr UnnestBags(std::vector<Part>& parts, const NodePtr& input, const std::string& alias) {
  std::vector<Named> values;
  for (const Part& part : parts) values.push_back({part.named.value, part.named.name});
  NodePtr node = ProjectTo(input, values, alias);
  std::vector<Field> fields(node->schema.fields().begin(), node->schema.fields().end());
  for (size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].unnests) {
      fields[i].type = Type(fields[i].type.element());
      node = Then(node, step::Unnest{i}, Type::Tuple(fields), alias);
    }
    parts[i].named.value = ColumnRef(i, fields[i].type, fields[i].name);
  }
  return node;
}

}  // namespace

NodePtr BindGenerate(std::span<const syntax::GenerateItem> items, const ExpressionBinder& binder, const NodePtr& input,
                     const std::string& alias) {
  std::vector<Part> parts;
  for (const syntax::GenerateItem& item : items) {
    if (IsCondition(item.value)) {
      throw ScriptError(item.value.span, "a condition is not a value", "write (condition ? true : false)");
    }
    for (const Named& named : binder.BindItem(item.value)) parts.push_back(MakePart(item, named));
  }
  const NodePtr node = std::ranges::any_of(parts, &Part::unnests) ? UnnestBags(parts, input, alias) : input;

  std::vector<Named> all;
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
      all.push_back(field);
    }
  }
  return ProjectTo(node, all, alias);
}

NodePtr ProjectTo(const NodePtr& input, std::span<const Named> fields, const std::string& alias) {
  const Expr row = MakeTuple(fields);
  if (row->type.open()) return Then(input, step::Project{{row}}, row->type, alias);
  step::Project project;
  for (size_t i = 0; i < fields.size(); ++i) project.columns.push_back(FieldOf(row, i));
  return Then(input, project, row->type, alias);
}

}  // namespace trough
