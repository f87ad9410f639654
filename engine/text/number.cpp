#include "engine/text/number.h"

#include <array>
#include <charconv>
#include <cstdlib>

namespace trough {
namespace {

template <typename Real>
std::optional<Real> ParseReal(std::string_view text) {
  if (text == "NaN") return std::numeric_limits<Real>::quiet_NaN();
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  Real value = std::numeric_limits<Real>::infinity();
  if (text != "Infinity") {
    if (text.empty() || !(IsDigit(text.front()) || text.front() == '.')) return std::nullopt;
    if (const char suffix = ToLower(text.back()); suffix == 'f' || suffix == 'd') text.remove_suffix(1);
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (end != text.end() || error == std::errc::invalid_argument) return std::nullopt;
    // Java rounds what is out of range to zero or infinity, as strtod does.
    if (error != std::errc()) value = static_cast<Real>(std::strtod(std::string(text).c_str(), nullptr));
  }
  return negative ? -value : value;
}

template <typename Real>
void AppendReal(Real number, std::string& out) {
  if (!std::isfinite(number)) {
    if (number < 0) out += '-';
    out += std::isnan(number) ? "NaN" : "Infinity";
    return;
  }
  const Real size = std::abs(number);
  const bool plain = size == 0 || (size >= static_cast<Real>(1e-3) && size < static_cast<Real>(1e7));
  std::array<char, 40> buffer;
  const auto format = plain ? std::chars_format::fixed : std::chars_format::scientific;
  const std::string_view text(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), number, format).ptr);
  const std::string_view digits = text.substr(0, text.find('e'));
  out += digits;
  if (digits.find('.') == std::string_view::npos) out += ".0";
  if (plain) return;
  std::string_view exponent = text.substr(digits.size() + 2);
  if (exponent.front() == '0') exponent.remove_prefix(1);
  out.append(size < 1 ? "E-" : "E").append(exponent);
}

}  // namespace

template <typename T>
std::optional<T> ParseAnyNumber(std::string_view text) {
  text = Trim(text);
  if constexpr (std::is_floating_point_v<T>) {
    return ParseReal<T>(text);
  } else {
    std::string_view digits = text;
    if (digits.size() > 1 && digits[0] == '+' && IsDigit(digits[1])) digits.remove_prefix(1);
    if (digits.size() > 1 && ToLower(digits.back()) == 'l') digits.remove_suffix(1);
    T value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
    if (end == digits.end()) return error == std::errc() ? std::optional(value) : std::nullopt;
    const std::optional<double> real = ParseReal<double>(text);
    return real ? FitInteger<T>(*real) : std::nullopt;
  }
}

template std::optional<int32_t> ParseAnyNumber(std::string_view);
template std::optional<int64_t> ParseAnyNumber(std::string_view);
template std::optional<float> ParseAnyNumber(std::string_view);
template std::optional<double> ParseAnyNumber(std::string_view);

void AppendNumber(int64_t number, std::string& out) {
  std::array<char, 24> buffer;
  const char* end = std::to_chars(buffer.begin(), buffer.end(), number).ptr;
  out.append(buffer.data(), static_cast<size_t>(end - buffer.data()));
}

void AppendNumber(float number, std::string& out) { AppendReal(number, out); }
void AppendNumber(double number, std::string& out) { AppendReal(number, out); }

}  // namespace trough
