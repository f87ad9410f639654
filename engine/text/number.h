#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "engine/text/ascii.h"

namespace trough {

/// The whole part of `number`, if an Integer can hold it.
template <typename Integer, typename Number>
std::optional<Integer> FitInteger(Number number) {
  if constexpr (std::is_integral_v<Number>) {
    if (!std::in_range<Integer>(number)) return std::nullopt;
  } else {
    constexpr auto kBound = -static_cast<double>(std::numeric_limits<Integer>::min());
    if (std::isnan(number) || std::trunc(number) < -kBound || number >= kBound) return std::nullopt;
  }
  return static_cast<Integer>(number);
}

/// ParseNumber for all but plain digits.
template <typename T>
std::optional<T> ParseAnyNumber(std::string_view text);

/// Reads an int32_t, int64_t, float or double as Pig does: blanks around it and a plus sign are allowed, and an integer
/// may be written as a real, whose fraction is dropped.
template <typename T>
std::optional<T> ParseNumber(std::string_view text) {
  if constexpr (std::is_integral_v<T>) {
    if (!text.empty() && text.size() <= std::numeric_limits<T>::digits10) {
      uint64_t value = 0;
      bool digits = true;
      for (const char c : text) {
        digits &= IsDigit(c);
        value = value * 10 + static_cast<uint64_t>(c - '0');
      }
      if (digits) return static_cast<T>(value);
    }
  }
  return ParseAnyNumber<T>(text);
}

// Writes a number as Java does: 100.0, 0.001, 1.0E-4, 1.0E7, NaN, with the fewest digits that read back the same.
void AppendNumber(int64_t number, std::string& out);
void AppendNumber(float number, std::string& out);
void AppendNumber(double number, std::string& out);

}  // namespace trough
