#pragma once

#include <optional>
#include <string_view>

#include "engine/text/iso_time.h"

namespace trough {

/// The length of "04/Jul/2021:10:20:30 +0530".
inline constexpr size_t kAccessTimeSize = 26;

/// Reads a time of that form from the start of `text`.
std::optional<DateTime> ParseAccessTime(std::string_view text);

/// Takes a time such as "Jul  4 10:20:30", which may have a fraction, off the start of `text`. Its year is arbitrary.
std::optional<CivilTime> TakeBsdTime(std::string_view& text);

}  // namespace trough
