#pragma once

#include <optional>
#include <string_view>

#include "engine/text/iso_time.h"

namespace trough {

/// The parts of one message, as views of its text. A part that is absent is empty.
struct SyslogMessage {
  std::optional<int32_t> priority;
  std::optional<CivilTime> local_time;  // RFC 3164's, which has no year or zone.
  std::optional<DateTime> time;
  std::string_view host;
  std::string_view app;
  std::string_view procid;
  std::string_view msgid;
  std::string_view data;  // Well-formed structured data.
  std::string_view text;
};

/// Reads RFC 5424 or 3164, with or without a priority. What follows the priority is all text if it is neither.
/// The record needs kPadding after it.
SyslogMessage ParseSyslog(std::string_view record);

/// SyslogMessage::data as a map from each element's id to a map of its parameters.
Value ParseStructuredData(std::string_view data, Arena& arena);

}  // namespace trough
