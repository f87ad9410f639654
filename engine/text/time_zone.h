#pragma once

#include <optional>
#include <string_view>

#include <cctz/time_zone.h>

#include "engine/text/iso_time.h"

namespace trough {

/// A fixed offset such as "-05:00", or a zone of the system's database such as "Europe/Lisbon".
class TimeZone {
 public:
  /// Throws BindError if there is no such zone.
  explicit TimeZone(std::string_view name);

  /// The same instant with the offset that this zone has then.
  DateTime Show(Millis instant) const;

  /// When a clock in this zone shows `civil`: the first time, if it does so twice.
  std::optional<DateTime> Find(const CivilTime& civil) const;

 private:
  cctz::time_zone zone_;
};

}  // namespace trough
