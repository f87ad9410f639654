#include "connectors/formats/pig/schema_file.h"

#include <filesystem>

#include <fmt/core.h>

#include "connectors/formats/json_reader.h"
#include "connectors/formats/json_writer.h"
#include "connectors/transports/file_list.h"
#include "connectors/transports/file_reader.h"
#include "engine/base/error.h"

namespace trough {
namespace {

/// Pig's number for each Kind, in the order of the kinds.
constexpr std::array<int64_t, 15> kTypeCodes = {1, 5, 10, 15, 65, 20, 25, 70, 30, 55, 55, 50, 100, 110, 120};
static_assert(kTypeCodes.size() == static_cast<size_t>(Kind::kBag) + 1);

void AppendSchema(std::span<const Field> fields, std::string& out) {
  out += R"({"fields":[)";
  for (const Field& field : fields) {
    out += &field == fields.data() ? R"({"name":)" : R"(,{"name":)";
    AppendJson(field.name.empty() ? Value() : Value(std::string_view(field.name)), Type(), out);
    out +=
        fmt::format(R"(,"type":{},"description":null,"schema":)", kTypeCodes[static_cast<size_t>(field.type.kind())]);
    if (field.type.fields().empty()) {
      out += "null";
    } else {
      AppendSchema(field.type.fields(), out);
    }
    out += '}';
  }
  out += R"(],"version":0,"sortKeys":[],"sortKeyOrders":[]})";
}

Value Member(const Value& object, std::string_view key) {
  return object.kind() == Kind::kMap ? object.Find(key) : Value();
}

/// No value if `schema` is not of the form that AppendSchema writes.
std::optional<std::vector<Field>> ReadFields(const Value& schema) {
  const Value entries = Member(schema, "fields");
  if (entries.kind() != Kind::kBag) return std::nullopt;
  std::vector<Field> fields;
  for (const Value& element : entries.items()) {
    const Value& entry = element.items().front();
    const Value code = Member(entry, "type");
    const auto* known = std::ranges::find(kTypeCodes, code.is_integer() ? code.integer() : -1);
    if (known == kTypeCodes.end()) return std::nullopt;
    const auto kind = known == kTypeCodes.begin() ? Kind::kBytearray : static_cast<Kind>(known - kTypeCodes.begin());
    Type type = kind;
    if (const auto inner = ReadFields(Member(entry, "schema")); inner && !inner->empty()) {
      if (kind == Kind::kTuple) type = Type::Tuple(*inner);
      if (kind == Kind::kBag) type = Type::Bag(inner->front().type, inner->front().name);
      if (kind == Kind::kMap) type = Type::Map(inner->front().type);
    }
    const Value name = Member(entry, "name");
    fields.push_back({std::string(name.is_text() ? name.text() : ""), type});
  }
  return fields;
}

}  // namespace

std::string WriteSchemaFile(const Type& schema) {
  std::string text;
  AppendSchema(schema.fields(), text);
  return text + '\n';
}

std::optional<std::string> ReadSchemaFile(const std::string& path) {
  const std::vector<std::string> files = FindFiles(path);
  if (files.empty()) return std::nullopt;
  const std::string file = std::filesystem::path(files.front()).replace_filename(kSchemaFileName);
  if (!std::filesystem::is_regular_file(file)) return std::nullopt;

  std::string text = PeekAtFiles({file}).value_or("");
  std::ranges::replace_if(text, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  const size_t size = text.size();
  text.append(1 + kPadding, '\n');
  Arena arena;
  Value schema;
  const bool valid = JsonReader().Read({text.data(), size}, JsonSelection(Demand::Whole()), arena, schema);
  const auto fields = ReadFields(valid ? schema : Value());
  if (!fields) throw BindError(fmt::format("'{}' holds no schema", file), "give JsonLoader the schema as its argument");
  return DescribeFields(*fields);
}

}  // namespace trough
