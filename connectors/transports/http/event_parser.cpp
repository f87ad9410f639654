#include "connectors/transports/http/event_parser.h"

#include <algorithm>
#include <utility>

#include "connectors/framer.h"
#include "engine/text/number.h"

namespace trough {
namespace {

constexpr size_t kLongestLine = kOverlongLine + 16;  // With room for the field's name.

void AppendWithinLimit(std::string_view bytes, std::string& text) {
  text += bytes.substr(0, kLongestLine - text.size());
}

}  // namespace

void EventParser::Append(std::string_view bytes) {
  while (!bytes.empty()) {
    if (std::exchange(after_return_, false) && bytes.front() == '\n') {
      bytes.remove_prefix(1);
      continue;
    }
    const auto* end = std::ranges::find_if(bytes, [](char c) { return c == '\n' || c == '\r'; });
    AppendWithinLimit({bytes.begin(), end}, line_);
    if (end == bytes.end()) return;
    after_return_ = *end == '\r';
    bytes = {end + 1, bytes.end()};
    TakeLine(std::exchange(at_start_, false) ? SkipByteOrderMark(line_) : line_);
    line_.clear();
  }
}

void EventParser::TakeLine(std::string_view line) {
  if (line.empty()) {
    if (event_.type.empty()) event_.type = "message";
    deliver_(event_);
    event_ = {};
    return;
  }
  const std::string_view field = line.substr(0, line.find(':'));
  std::string_view value = line.substr(std::min(field.size() + 1, line.size()));
  if (value.starts_with(' ')) value.remove_prefix(1);

  if (field == "data" && event_.data) {
    AppendWithinLimit("\n", *event_.data);
    AppendWithinLimit(value, *event_.data);
  } else if (field == "data") {
    event_.data = value;
  } else if (field == "event") {
    event_.type = value;
  } else if (field == "id" && value.find('\0') == std::string_view::npos) {
    event_.id = value;
  } else if (field == "retry" && !value.empty() && std::ranges::all_of(value, IsDigit)) {
    retry_ = ParseNumber<int64_t>(value).value_or(INT64_MAX);
  }
}

}  // namespace trough
