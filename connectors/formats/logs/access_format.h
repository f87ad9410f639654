#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/data/type.h"

namespace trough {

/// The lines of a web server's access log: what Apache's LogFormat or nginx's log_format says of them.
struct AccessFormat {
  /// The positions of the fields that every format has. Those that it does not write are null.
  enum Standard : uint8_t { kHost, kIdent, kUser, kTime, kMethod, kUri, kProtocol, kStatus, kBytes, kReferer, kAgent };

  /// How a value is written, and so where it ends.
  enum class Syntax : uint8_t {
    kText,        // Up to the literal after it.
    kQuoted,      // The same, where that starts with a quote and a backslash hides one.
    kList,        // Text that goes on past ", " and " : ".
    kUserName,    // Text that holds spaces only after a "- ", so that a line with more leading fields does not match.
    kInteger,     // Digits, or "-".
    kDecimal,     // The same with a point.
    kAccessTime,  // 04/Jul/2021:10:20:30 +0530
    kIsoTime,
    kEpochTime,
    kPatternTime,  // As `time_pattern` says.
  };

  /// One value, and the literal text between it and the next.
  struct Part {
    std::string directive;  // As the format writes it.
    Syntax syntax = Syntax::kText;
    size_t field = 0;
    bool request = false;  // It holds kMethod, kUri and kProtocol.
    std::string after;
  };

  std::vector<Field> fields;
  std::string before;
  std::vector<Part> parts;
  size_t required = 0;         // The line may end in the last of this many parts, or in any after it.
  std::string time_pattern;    // For strptime.
  int64_t ticks_a_second = 1;  // Of kEpochTime.

  /// The part that holds a field, if any does.
  std::optional<size_t> PartOf(size_t field) const;
};

/// Reads either server's format string, or "common" or "combined", each of which stands for both. Throws BindError.
AccessFormat ParseAccessFormat(std::string_view text);

}  // namespace trough
