#include "engine/data/type.h"

#include <algorithm>
#include <array>

namespace trough {

std::string_view KindName(Kind kind) {
  constexpr std::array<std::string_view, 15> kNames = {"null",      "boolean",   "int",        "long",     "biginteger",
                                                       "float",     "double",    "bigdecimal", "datetime", "chararray",
                                                       "chararray", "bytearray", "map",        "tuple",    "bag"};
  static_assert(kNames.size() == static_cast<size_t>(Kind::kBag) + 1);
  return kNames[static_cast<size_t>(kind)];
}

Type::Type(Kind kind) : kind_(kind) {
  if (kind == Kind::kBag) *this = Bag(Kind::kTuple);
  if (kind == Kind::kMap) *this = Map(Kind::kBytearray);
}

Type::Type(Kind kind, std::vector<Field> fields)
    : kind_(kind), fields_(std::make_shared<const std::vector<Field>>(std::move(fields))) {}

Type Type::Tuple(std::vector<Field> fields) { return {Kind::kTuple, std::move(fields)}; }
Type Type::Bag(Type tuple, std::string tuple_name) { return {Kind::kBag, {{std::move(tuple_name), std::move(tuple)}}}; }
Type Type::Map(Type values) { return {Kind::kMap, {{"", std::move(values)}}}; }

Type Type::Json() {
  Type type;
  type.json_ = true;
  return type;
}

std::span<const Field> Type::fields() const { return fields_ ? *fields_ : std::span<const Field>(); }

const Type& Type::element() const { return fields_->front().type; }

bool Type::SameAs(const Type& other) const {
  return kind_ == other.kind_ && json_ == other.json_ && open() == other.open() &&
         std::ranges::equal(fields(), other.fields(), [](auto& a, auto& b) { return a.type.SameAs(b.type); });
}

std::string Type::ToString() const {
  switch (kind_) {
    case Kind::kTuple:
      return "(" + DescribeFields(fields()) + ")";
    case Kind::kBag:
      return "{" + DescribeFields(fields()) + "}";
    case Kind::kMap:
      return "map[" + (element().kind() == Kind::kBytearray ? "" : element().ToString()) + "]";
    default:
      return std::string(KindName(kind_));
  }
}

std::string DescribeFields(std::span<const Field> fields) {
  std::string text;
  for (const Field& field : fields) {
    if (!text.empty()) text += ',';
    if (!field.name.empty()) text += field.name + ": ";
    text += field.type.ToString();
  }
  return text;
}

Type WithJsonValues(const Type& type) {
  if (type.kind() == Kind::kBytearray) return Type::Json();
  if (type.kind() == Kind::kMap) return Type::Map(WithJsonValues(type.element()));
  if (type.kind() == Kind::kBag) {
    const Type tuple = type.element().open() ? Type::Tuple({{"", Type::Json()}}) : WithJsonValues(type.element());
    return Type::Bag(tuple, type.fields().front().name);
  }
  if (type.storage() != Kind::kTuple) return type;
  std::vector<Field> fields(type.fields().begin(), type.fields().end());
  for (Field& field : fields) field.type = WithJsonValues(field.type);
  return Type::Tuple(std::move(fields));
}

std::vector<Type> ColumnTypes(const Type& schema) {
  if (schema.open()) return {schema};
  std::vector<Type> types;
  for (const Field& field : schema.fields()) types.push_back(field.type);
  return types;
}

}  // namespace trough
