#include "connectors/formats/csv/encoder.h"

#include <fmt/core.h>

#include "connectors/formats/boxed_rows.h"
#include "connectors/formats/csv/fields.h"
#include "engine/text/number.h"
#include "engine/text/pig_text.h"

namespace trough {
namespace {

bool IsFormula(std::string_view text) {
  if (text.starts_with('\t') || text.starts_with('\r')) return true;
  text = Trim(text);
  const bool has_sign = text.starts_with('+') || text.starts_with('-');
  return text.starts_with('=') || text.starts_with('@') || (has_sign && text.size() > 1 && !ParseNumber<double>(text));
}

class CsvEncoder final : public Encoder {
 public:
  CsvEncoder(const Type& schema, CsvStyle style) : open_(schema.open()), style_(style) {
    if (!style.header || open_) return;
    std::vector<std::string> names;
    for (const Field& field : schema.fields()) {
      names.push_back(field.name.empty() ? fmt::format("${}", names.size()) : field.name);
    }
    AppendRow(names.size(), [&](size_t i) { return Value(names[i]); }, header_);
  }

  void Encode(const Chunk& rows, Arena& arena, std::string& out) const override {
    ForEachRow(rows, open_, arena, [&](size_t width, auto field_at) { AppendRow(width, field_at, out); });
  }

  std::string_view header() const override { return header_; }
  std::string_view tick_end() const override { return {}; }

 private:
  template <typename FieldAt>
  void AppendRow(size_t width, FieldAt field_at, std::string& out) const {
    const size_t start = out.size();
    for (size_t i = 0; i < width; ++i) {
      if (i != 0) out += style_.delimiter;
      AppendField(field_at(i), out);
    }
    // Readers skip a line that shows nothing.
    if (IsEmptyCsvRecord(std::string_view(out).substr(start), style_.delimiter)) {
      out.insert(std::min(out.find(style_.delimiter, start), out.size()), 1, '"').insert(start, 1, '"');
    }
    out += style_.crlf ? "\r\n" : "\n";
  }

  void AppendField(const Value& value, std::string& out) const {
    const size_t start = out.size();
    if (style_.escapes_formulas && value.is_text() && IsFormula(value.text())) out += '\'';
    AppendText(value, out);
    const auto needs_quotes = [this](char c) { return c == style_.delimiter || c == '"' || c == '\n' || c == '\r'; };
    if (std::ranges::none_of(std::string_view(out).substr(start), needs_quotes)) return;
    const std::string text = out.substr(start);
    out.resize(start);
    out += '"';
    for (const char c : text) out.append(c == '"' ? 2 : 1, c);
    out += '"';
  }

  bool open_;
  CsvStyle style_;
  std::string header_;
};

}  // namespace

std::shared_ptr<const Encoder> MakeCsvEncoder(const Type& schema, CsvStyle style) {
  return std::make_shared<CsvEncoder>(schema, style);
}

}  // namespace trough
