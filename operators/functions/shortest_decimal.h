#pragma once

#include <cstdint>

namespace trough {

/// In the order of Java's RoundingMode, whose numbers scripts use.
enum class Rounding : uint8_t { kUp, kDown, kCeiling, kFloor, kHalfUp, kHalfDown, kHalfEven, kUnnecessary };

/// The shortest decimal that reads back as some double. Java rounds this and not the binary value, so that 2.675 is a
/// tie.
struct ShortestDecimal {
  /// `real` is finite.
  explicit ShortestDecimal(double real);

  /// Keeps so many places after the point, or clears so many before it. False if kUnnecessary would lose a digit.
  bool Round(int64_t places, Rounding mode);

  /// The power of ten of the first digit.
  int64_t Magnitude() const;

  /// The nearest float or double. Zero has no sign.
  template <typename Real>
  Real To() const;

  bool negative = false;
  uint64_t digits = 0;
  int64_t exponent = 0;  // The power of ten of the last digit.
};

}  // namespace trough
