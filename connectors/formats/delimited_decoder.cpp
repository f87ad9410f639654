#include "connectors/formats/delimited_decoder.h"

#include <filesystem>

#include "connectors/formats/byte_masks.h"
#include "connectors/formats/record_walk.h"
#include "engine/data/cast.h"

namespace trough {
namespace {

using Tag = DelimitedFormat::Tag;
using TextWriter = ColumnWriter<std::string_view>;

std::string TagOf(const std::string& origin, Tag tag) {
  if (origin.ends_with(':') || origin.find("://") != std::string::npos) return origin;
  const std::filesystem::path path(origin);
  std::error_code ignored;
  return tag == Tag::kFileName ? path.filename().string()
                               : "file:" + std::filesystem::absolute(path, ignored).lexically_normal().string();
}

class DelimitedDecoder final : public Decoder {
 public:
  DelimitedDecoder(DelimitedFormat format, Demand demand) : format_(std::move(format)), demand_(std::move(demand)) {
    const size_t declared = format_.schema.open() ? SIZE_MAX : format_.schema.fields().size();
    width_ = demand_.whole() ? declared : std::min(declared, demand_.fields().size());
    if (format_.time_field) width_ = std::max(width_, *format_.time_field + 1);
  }

  Decoded Decode(const Block& block, std::string_view bytes, Scratch& scratch) override {
    if (format_.tag != Tag::kNone) tag_ = scratch.arena.Copy(TagOf(block.origin->name, format_.tag));
    RecordWalk walk(block, bytes, scratch.arena);
    return format_.schema.open() ? DecodeTuples(walk, scratch.arena) : DecodeColumns(walk, scratch);
  }

 private:
  /// Calls `take(index, text)` for the fields of a line, as far as any is read, and returns how many those were.
  template <typename Take>
  size_t Cut(std::string_view line, Take take) const {
    const size_t width = width_;
    size_t index = 0;
    if (format_.tag != Tag::kNone && index < width) take(index++, tag_);
    if (index == width) return index;
    if (format_.delimiter == '\n') {
      take(index++, line);
      return index;
    }
    for (Splitter fields(line, format_.delimiter); index < width && !fields.done();) take(index++, fields.Next());
    return index;
  }

  bool IsNull(std::string_view field) const { return field.empty() && format_.empty_is_null; }

  Decoded DecodeColumns(RecordWalk& walk, Scratch& scratch) const {
    const std::span<std::optional<TextWriter>> writers = scratch.arena.Filled(width_, std::optional<TextWriter>());
    for (size_t i = 0; i < width_; ++i) {
      if (demand_.Field(i).read() || i == format_.time_field) writers[i].emplace(walk.capacity(), scratch.arena);
    }
    walk.ForEach([&](std::string_view line, Row row) {
      if (line.empty() && format_.skips_blank_lines) return false;
      const size_t found = Cut(line, [&](size_t index, std::string_view field) {
        if (writers[index]) IsNull(field) ? writers[index]->SetNull(row) : writers[index]->Set(row, field);
      });
      for (std::optional<TextWriter>& writer : writers.subspan(found)) {
        if (writer) writer->SetNull(row);
      }
      return true;
    });

    const std::span<const Field> fields = format_.schema.fields();
    const std::span<Column> columns = scratch.arena.Filled(fields.size(), Column());
    for (size_t i = 0; i < fields.size(); ++i) {
      if (demand_.Field(i).read()) columns[i] = CastBytes(writers[i]->Finish(walk.rows()), fields[i].type, scratch);
    }
    const Column time = format_.time_field ? writers[*format_.time_field]->Finish(walk.rows()) : Column();
    return std::move(walk).Finish(columns, time);
  }

  Decoded DecodeTuples(RecordWalk& walk, Arena& arena) {
    ColumnWriter<Value> tuples(walk.capacity(), arena);
    ColumnWriter<Value> times(format_.time_field ? walk.capacity() : 0, arena);
    walk.ForEach([&](std::string_view line, Row row) {
      if (line.empty() && format_.skips_blank_lines) return false;
      fields_.clear();
      Cut(line,
          [&](size_t, std::string_view field) { fields_.push_back(IsNull(field) ? Value() : Value::Bytes(field)); });
      tuples.Set(row, Value::Tuple(arena.CopyOf<Value>(fields_)));
      if (const auto time = format_.time_field) times.Set(row, *time < fields_.size() ? fields_[*time] : Value());
      return true;
    });
    const std::span<Column> columns = arena.Filled(1, tuples.Finish(walk.rows()));
    const Column time = format_.time_field ? times.Finish(walk.rows()) : Column();
    return std::move(walk).Finish(columns, time);
  }

  DelimitedFormat format_;
  Demand demand_;
  size_t width_;  // Up to the last field that is read.
  std::string_view tag_;
  std::vector<Value> fields_;
};

}  // namespace

std::unique_ptr<Decoder> MakeDelimitedDecoder(const DelimitedFormat& format, const Demand& demand) {
  return std::make_unique<DelimitedDecoder>(format, demand);
}

}  // namespace trough
