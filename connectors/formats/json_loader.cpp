#include "connectors/formats/json_loader.h"

#include <algorithm>

#include <fmt/core.h>

#include "connectors/formats/json_reader.h"
#include "connectors/formats/json_scalars.h"
#include "connectors/formats/json_tokens.h"
#include "connectors/formats/line_framer.h"
#include "connectors/formats/record_walk.h"
#include "engine/base/error.h"
#include "engine/data/cast.h"
#include "engine/text/ascii.h"

namespace trough {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

using Path = std::vector<std::string>;

struct JsonFormat {
  std::optional<Type> declared;
  std::vector<Path> time_paths;  // The time is at the first of these that a record has.
};

/// "a.b" is the key b inside a, or else one key with a dot in its name.
std::vector<Path> PathsOf(const std::string& name) {
  if (name.empty() || name.starts_with("$0#")) {
    throw BindError("option 'timeField' must name a key", R"(write a key or a dotted path, as in "meta.dt")",
                    "timeField");
  }
  Path path(1);
  for (const char c : name) {
    if (c == '.') {
      path.emplace_back();
    } else {
      path.back() += c;
    }
  }
  return path.size() == 1 ? std::vector<Path>{path} : std::vector<Path>{path, Path{name}};
}

Demand DemandOf(std::span<const std::string> path) {
  return path.empty() ? Demand::Whole() : Demand::OfKey(path.front(), DemandOf(path.subspan(1)));
}

/// What is read of a record's object, given what is read of its row.
Demand DemandOfObject(const JsonFormat& format, const Demand& row) {
  Demand object = format.declared ? Demand::Shape() : row.Field(0);
  for (size_t i = 0; format.declared && i < format.declared->fields().size(); ++i) {
    const Field& field = format.declared->fields()[i];
    if (!row.Field(i).read()) continue;
    object.Merge(Demand::OfKey(field.name, field.type.storage() == Kind::kBytearray ? row.Field(i) : Demand::Whole()));
  }
  for (const Path& path : format.time_paths) object.Merge(DemandOf(path));
  return object;
}

/// Whether a line that is no JSON by itself looks like one line of a larger document.
bool IsFragment(std::string_view line) {
  const auto is_one_of = [](char c, std::string_view set) { return set.find(c) != kNowhere; };
  return is_one_of(line.back(), ",[{") || is_one_of(line.front(), ",]}") ||
         (line.front() == '"' && line.find("\":") != kNowhere) || (line.front() == '{' && line.ends_with("}]"));
}

/// Tokenizes a whole block in one pass, which is fastest. A line that fails that way, and each line of a block that
/// cannot be tokenized, is then read by itself, so that no record harms another.
class JsonDecoder final : public Decoder {
 public:
  JsonDecoder(JsonFormat format, const Demand& demand)
      : format_(std::move(format)), demand_(demand), selection_(DemandOfObject(format_, demand)) {}

  Decoded Decode(const Block& block, std::string_view bytes, Scratch& scratch) override {
    Arena& arena = scratch.arena;
    RecordWalk walk(block, bytes, arena);
    const std::span<Value> maps = arena.Allocate<Value>(walk.capacity());
    JsonReader::Token token = block.frame_ends.empty() ? block_tokenizer_.Tokenize(bytes) : nullptr;
    size_t backslash = bytes.find('\\');
    walk.ForEach([&](std::string_view line, Row row) {
      if (token == nullptr) return ReadAlone(line, arena, maps[row], walk);
      const auto begin = static_cast<size_t>(line.data() - bytes.data());
      const auto end = static_cast<uint32_t>(begin + line.size());
      while (*token < begin) ++token;
      if (backslash < begin) backslash = bytes.find('\\', begin);
      const bool escapes = backslash < end;
      if (!escapes || FindBadEscape(bytes.substr(backslash, end - backslash)) == kNowhere) {
        if (const auto* next = reader_.Read({bytes.data(), token, end, escapes}, selection_, arena, maps[row])) {
          token = next;
          return true;
        }
      }
      return ReadAlone(line, arena, maps[row], walk);
    });
    const std::span<const Value> rows = maps.first(walk.rows());
    return std::move(walk).Finish(Columns(rows, scratch), Times(rows, arena));
  }

 private:
  bool ReadAlone(std::string_view line, Arena& arena, Value& map, RecordWalk& walk) {
    const std::string_view text = Trim(SkipByteOrderMark(line));  // Files that were joined have marks in their middle.
    if (text.empty()) return false;
    const auto place = [&](size_t offset) { return static_cast<size_t>(text.data() - line.data()) + offset + 1; };
    const JsonReader::Token first = line_tokenizer_.Tokenize(text);
    std::string detail;
    if (first == nullptr) {
      detail = line_tokenizer_.failure();
    } else if (const size_t bad = FindBadEscape(text); bad != kNowhere) {
      detail = fmt::format("an unknown escape at byte {}", place(bad));
    } else {
      const JsonReader::Input input{text.data(), first, static_cast<uint32_t>(text.size()),
                                    text.find('\\') != kNowhere};
      if (reader_.Read(input, selection_, arena, map) != nullptr) return true;
      detail = fmt::format("{} at byte {}", reader_.failure(), place(reader_.failure_offset()));
      if (IsFragment(text)) {
        detail +=
            "; if the input is pretty-printed or one JSON array, make it one object a line with jq -c . or jq -c '.[]'";
      }
    }
    walk.Refuse("invalid JSON", std::move(detail));
    return false;
  }

  std::span<const Column> Columns(std::span<const Value> maps, Scratch& scratch) const {
    if (!format_.declared) return scratch.arena.Filled(1, demand_.Field(0).read() ? MakeColumn(maps) : Column());
    const std::span<const Field> fields = format_.declared->fields();
    const std::span<Column> columns = scratch.arena.Filled(fields.size(), Column());
    for (size_t i = 0; i < fields.size(); ++i) {
      if (!demand_.Field(i).read()) continue;
      const size_t place = 2 * selection_.Find(fields[i].name) + 1;
      ColumnWriter<Value> values(maps.size(), scratch.arena);
      for (size_t row = 0; row < maps.size(); ++row) values.Set(row, maps[row].items()[place]);
      columns[i] = Cast(values.Finish(), fields[i].type, scratch);
    }
    return columns;
  }

  Column Times(std::span<const Value> maps, Arena& arena) const {
    if (format_.time_paths.empty()) return {};
    ColumnWriter<Value> times(maps.size(), arena);
    for (size_t row = 0; row < maps.size(); ++row) times.Set(row, TimeOf(maps[row]));
    return times.Finish();
  }

  Value TimeOf(const Value& map) const {
    for (const Path& path : format_.time_paths) {
      Value value = map;
      for (const std::string& key : path) value = value.kind() == Kind::kMap ? value.Find(key) : Value();
      if (!value.null()) return value;
    }
    return {};
  }

  JsonFormat format_;
  Demand demand_;
  JsonSelection selection_;
  JsonTokenizer block_tokenizer_;
  JsonTokenizer line_tokenizer_;
  JsonReader reader_;
};

LoaderPlan BindJson(const LoaderRequest& request) {
  JsonFormat format{.declared = request.declared};
  if (request.time_field) format.time_paths = PathsOf(*request.time_field);
  return {request.declared.value_or(Type::Tuple({{"", Kind::kMap}})), LineFraming(),
          [format](const Demand& demand) { return std::make_unique<JsonDecoder>(format, demand); }};
}

}  // namespace

Loader HStreamJsonLoader() {
  return {.name = "HStreamJson",
          .usage = R"(HStreamJson() or HStreamJson('{"batchMsec":1000}'))",
          .follows_feeds = true,
          .bind = BindJson};
}

}  // namespace trough
