#include "cli/streamgen/line_times.h"

#include <algorithm>
#include <array>
#include <utility>

#include "connectors/builtin.h"
#include "connectors/formats/json_writer.h"
#include "connectors/formats/record_walk.h"
#include "engine/runtime/event_time.h"
#include "engine/text/iso_time.h"
#include "engine/text/regex.h"

namespace trough {
namespace {

constexpr std::array kUsualJsonKeys = {"ts", "timestamp", "@timestamp", "time", "event_time", "created_at"};

/// Decodes nothing but the time, by the very decoder that a LOAD with that `timeField` would use.
auto ByLoader(Catalog& catalog, const std::string& loader, std::string_view time_field) {
  std::string options = R"({"batchMsec":1000,"timeField":)";
  AppendJsonString(time_field, options);
  const LoadPlan plan = catalog.BindLoad({.location = "stdin:", .loader = {loader, {options + '}'}}});
  return
      [decoder = std::shared_ptr(plan.make_decoder(Demand::Shape()))](const Block& block, std::vector<Millis>& times) {
        Scratch scratch;
        const Decoded decoded = decoder->Decode(block, block.bytes, scratch);
        if (decoded.rows.size == 0) return;
        const std::span<const Millis> found = EventTimes(decoded.time, std::nullopt, scratch.arena);
        for (size_t row = 0; row < found.size(); ++row) times[decoded.records[row].line] = found[row];
      };
}

/// The first ISO 8601 time anywhere in each line. Many logs have a comma before the fraction.
void FindIsoTimes(const Block& block, std::vector<Millis>& times) {
  static const Regex kTime(R"(\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?)");
  RegexMatch match(kTime);
  Arena arena;
  RecordWalk(block, block.bytes, arena).ForEach([&](std::string_view line, Row row) {
    if (!match.Find(line)) return true;
    std::string text(*match.Group(0));
    std::ranges::replace(text, ',', '.');
    if (const std::optional<DateTime> time = ParseIsoTime(text)) times[row] = time->millis;
    return true;
  });
}

}  // namespace

LineTimes::LineTimes(const std::optional<std::string>& time_field) {
  ConnectorRegistry connectors;
  RegisterLocalConnectors(connectors);
  if (time_field) {
    formats_.emplace_back(ByLoader(connectors, "HStreamJson", *time_field));
    return;
  }
  for (const char* key : kUsualJsonKeys) formats_.emplace_back(ByLoader(connectors, "HStreamJson", key));
  for (const char* loader : {"ApacheLog", "Syslog"}) formats_.emplace_back(ByLoader(connectors, loader, "time"));
  formats_.emplace_back(FindIsoTimes);
}

std::vector<Millis> LineTimes::Read(const Block& block) {
  const size_t lines = std::ranges::count(block.bytes, '\n') + 1;
  std::vector<Millis> best;
  ptrdiff_t most = chosen_ ? -1 : 0;
  for (Format& format : std::exchange(formats_, {})) {
    std::vector<Millis> times(lines, kNoTime);
    format(block, times);
    const ptrdiff_t found = std::ssize(times) - std::ranges::count(times, kNoTime);
    if (found <= most) continue;
    most = found;
    best = std::move(times);
    formats_ = {std::move(format)};
  }
  chosen_ = true;
  return best;
}

}  // namespace trough
