#include "connectors/formats/text_encoder.h"

#include <array>

#include <fmt/core.h>

#include "connectors/formats/boxed_rows.h"
#include "connectors/formats/delimiter.h"
#include "engine/text/pig_text.h"

namespace trough {
namespace {

struct TextStyle {
  char delimiter = '\t';
  bool parentheses = false;
  bool escapes = false;
  bool marks_ticks = false;
};

class TextEncoder final : public Encoder {
 public:
  TextEncoder(const Type& schema, TextStyle style) : open_(schema.open()), style_(style) {
    for (size_t byte = 0; byte < special_.size(); ++byte) {
      special_[byte] = byte < ' ' || byte == 0x7F || byte == '\\' || static_cast<char>(byte) == style.delimiter;
    }
  }

  void Encode(const Chunk& rows, Arena& arena, std::string& out) const override {
    ForEachRow(rows, open_, arena, [&](size_t width, auto field_at) { AppendRow(width, field_at, out); });
  }

  std::string_view tick_end() const override { return style_.marks_ticks ? "\n" : ""; }

 private:
  template <typename FieldAt>
  void AppendRow(size_t width, FieldAt field_at, std::string& out) const {
    const size_t start = out.size();
    if (style_.parentheses) out += '(';
    for (size_t i = 0; i < width; ++i) {
      if (i != 0) out += style_.delimiter;
      const size_t field_start = out.size();
      AppendText(field_at(i), out);
      if (style_.escapes && HasSpecial(std::string_view(out).substr(field_start))) Escape(field_start, out);
    }
    if (style_.parentheses) out += ')';
    if (style_.escapes && out.size() == start) out += "\\N";
    out += '\n';
  }

  bool HasSpecial(std::string_view text) const {
    bool found = false;
    for (const char c : text) found |= special_[static_cast<uint8_t>(c)];
    return found;
  }

  /// Rewrites the end of `out`.
  void Escape(size_t from, std::string& out) const {
    constexpr std::string_view kNamed = "\\\t\n\r";
    constexpr std::string_view kNames = "\\tnr";
    const std::string text = out.substr(from);
    out.resize(from);
    for (const char c : text) {
      if (!special_[static_cast<uint8_t>(c)]) {
        out += c;
      } else if (const size_t named = kNamed.find(c); named != std::string_view::npos) {
        out += {'\\', kNames[named]};
      } else {
        out += fmt::format("\\x{:02x}", static_cast<uint8_t>(c));
      }
    }
  }

  bool open_;
  TextStyle style_;
  std::array<bool, 256> special_{};
};

Storer DelimitedStorer(const std::string& name, TextStyle style) {
  return {.name = name,
          .usage = name + "([delimiter])",
          .most_arguments = 1,
          .bind = [style](const StorerRequest& request) {
            TextStyle chosen = style;
            chosen.delimiter = ParseDelimiter(request.arguments);
            // An empty field between newlines would look like the end of a tick.
            if (style.escapes && chosen.delimiter == '\n') chosen.delimiter = '\t';
            return std::make_shared<TextEncoder>(request.schema, chosen);
          }};
}

}  // namespace

Storer PigStorageStorer() { return DelimitedStorer("PigStorage", {}); }
Storer HStreamStorer() { return DelimitedStorer("HStream", {.escapes = true, .marks_ticks = true}); }

std::shared_ptr<const Encoder> MakeDumpEncoder(const Type& schema, bool stream) {
  return std::make_shared<TextEncoder>(schema, TextStyle{.delimiter = ',', .parentheses = true, .marks_ticks = stream});
}

}  // namespace trough
