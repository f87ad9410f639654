#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "engine/base/arena.h"

namespace trough {

/// Why a value became null. Pig's rules never fail a job for one value; Trough counts these and reports them.
enum class Warning : uint8_t { kBadCast, kDivisionByZero, kBadArgument, kRegexLimit };

inline constexpr std::array<std::string_view, 4> kWarningTexts = {
    "could not be converted to the type asked for",
    "came from a division by zero",
    "were outside what their function accepts",
    "took a regular expression too many steps",
};

using WarningCounts = std::array<uint64_t, kWarningTexts.size()>;

/// What a thread needs to compute on columns: memory for the results, and a tally of the values it had to give up on.
struct Scratch {
  Arena arena;
  WarningCounts warnings{};
  int64_t batch = INT64_MIN;        // The BatchId of the rows at hand.
  int64_t first_batch = INT64_MIN;  // During a tick, that of the stream's first.

  void Warn(Warning warning) { ++warnings[static_cast<size_t>(warning)]; }
};

}  // namespace trough
