#include "cli/summary.h"

#include <fmt/core.h>

#include "engine/base/log.h"

namespace trough {
namespace {

/// "invalid JSON: 2, line too long: 1"
std::string ListCounts(const SourceStatistics::Counts& counts) {
  std::string list;
  for (const auto& [name, count] : counts) list += fmt::format("{}{}: {}", list.empty() ? "" : ", ", name, count);
  return list;
}

std::string Summarize(const SourceStatistics& source) {
  std::string line = fmt::format("{} ({}): {} received = {} used + {} rejected", source.alias, source.location,
                                 source.received(), source.used, source.rejected);
  if (source.rejected > 0) line += fmt::format(" ({})", ListCounts(source.rejected_by_reason));
  if (source.waiting > 0) line += fmt::format(" + {} waiting for a template", source.waiting);
  SourceStatistics::Counts figures = source.reported;
  if (source.late > 0) figures.emplace("late", source.late);
  if (source.future > 0) figures.emplace("future", source.future);
  if (!figures.empty()) line += "; " + ListCounts(figures);
  return line;
}

}  // namespace

void LogSummary(const JobStatistics& statistics) {
  for (const SourceStatistics& source : statistics.sources) {
    if (source.stream || source.received() > source.used || source.reported.contains("sequence gaps"))
      LogInfo(Summarize(source));
  }
  for (size_t kind = 0; kind < kWarningTexts.size(); ++kind) {
    if (const uint64_t count = statistics.warnings[kind]; count > 0) {
      LogWarning(fmt::format("values that became null because they {}: {}", kWarningTexts[kind], count));
    }
  }
}

}  // namespace trough
