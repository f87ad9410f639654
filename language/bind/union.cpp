// UNION, by position and by name.

#include <fmt/core.h>

#include "language/bind/combine.h"
#include "language/bind/generate.h"
#include "language/script_error.h"
#include "operators/expression/coercion.h"
#include "operators/expression/complex.h"

namespace trough {
namespace {

/// With ONSCHEMA, "a::x" and "x" are the same field.
bool SameName(const std::string& a, const std::string& b) {
  return a == b || a.ends_with("::" + b) || b.ends_with("::" + a);
}

size_t PlaceOf(const Field& field, std::span<const Field> fields) {
  auto found = std::ranges::find(fields, field.name, &Field::name);
  if (found == fields.end())
    found = std::ranges::find_if(fields, [&](const Field& f) { return SameName(f.name, field.name); });
  return static_cast<size_t>(found - fields.begin());
}

/// Adds an input's fields to those of the union, and gives the place of each there.
std::vector<size_t> MergeFields(const Type& schema, bool by_name, std::vector<Field>& merged) {
  if (schema.open()) throw BindError("UNION ONSCHEMA needs the schema of each input", "name the fields with AS");
  const size_t known = merged.size();
  std::vector<size_t> places;
  for (const Field& field : schema.fields()) {
    if (by_name && field.name.empty()) throw BindError("UNION ONSCHEMA needs a name for each field", "name it with AS");
    size_t place = by_name ? PlaceOf(field, std::span(merged).first(known)) : places.size();
    if (place >= known || std::ranges::count(places, place) != 0) {
      place = merged.size();
      merged.push_back(field);
    }
    const std::optional<Type> type = CommonType(merged[place].type, field.type);
    if (!type) {
      throw BindError(fmt::format("UNION cannot put {} in the place of {}", DescribeFields({&field, 1}),
                                  DescribeFields({&merged[place], 1})),
                      "cast one of them in a FOREACH first");
    }
    merged[place].type = *type;
    if (by_name && field.name.size() < merged[place].name.size()) merged[place].name = field.name;
    places.push_back(place);
  }
  return places;
}

}  // namespace

Relation Bind(const syntax::Union& all, Site& site) {
  std::vector<Relation> inputs;
  for (const syntax::Input& input : all.inputs) inputs.push_back(site.Resolve(input));
  const bool ragged = !all.by_name && std::ranges::any_of(inputs, [&](const Relation& input) {
    return input.node->schema.open() || input.node->schema.fields().size() != inputs[0].node->schema.fields().size();
  });

  std::vector<Field> merged;
  std::vector<std::vector<size_t>> places;
  for (size_t i = 0; i < inputs.size() && !ragged; ++i) {
    places.push_back(
        At(all.inputs[i].alias.span, [&] { return MergeFields(inputs[i].node->schema, all.by_name, merged); }));
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    const std::vector<Named> own = ColumnsOf(inputs[i].node->schema);
    std::vector<Named> fields;
    for (const Field& field : merged) fields.push_back({Constant({}, field.type), field.name});
    for (size_t j = 0; j < own.size() && !ragged; ++j)
      fields[places[i][j]].value = CastTo(own[j].value, merged[places[i][j]].type);
    if (ragged) fields.push_back({CastTo(MakeTuple(own), Kind::kTuple), "", true});
    inputs[i] = inputs[i].With(ProjectTo(inputs[i].node, fields, site.alias));
  }
  return Unite(inputs, site);
}

}  // namespace trough
