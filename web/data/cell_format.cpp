#include "web/data/cell_format.h"

#include <algorithm>

#include <fmt/core.h>

#include "engine/base/error.h"
#include "engine/text/number.h"
#include "engine/text/pig_text.h"
#include "engine/text/time_pattern.h"
#include "operators/expression/arithmetic.h"

namespace trough {
namespace {

constexpr size_t kLongestPattern = 200;
constexpr size_t kNone = std::string_view::npos;

/// ICU's decimal patterns, without padding, significant digits and rounding increments.
class NumberPattern {
 public:
  explicit NumberPattern(std::string_view pattern) {
    positive_.prefix = TakeAffix(pattern);
    ReadDigits(TakeDigits(pattern));
    positive_.suffix = TakeAffix(pattern);
    negative_ = {"-" + positive_.prefix, positive_.suffix};
    if (pattern.starts_with(';')) {
      pattern.remove_prefix(1);
      negative_.prefix = TakeAffix(pattern);
      TakeDigits(pattern);
      negative_.suffix = TakeAffix(pattern);
    }
    if (!pattern.empty()) throw BindError("put quotes around text that has digits, '#', '.', ',' or ';'");
  }

  void operator()(const Value& cell, std::string& out) const {
    const double number = RealOf(cell) * scale_;
    if (!std::isfinite(number)) return AppendNumber(number, out);
    const Affixes& affixes = number < 0 ? negative_ : positive_;
    out += affixes.prefix;
    if (least_exponent_ != 0) {
      AppendScientific(std::abs(number), out);
    } else if (cell.is_integer() && scale_ == 1) {
      AppendDigits(std::to_string(cell.integer()).substr(number < 0 ? 1 : 0) + '.' + std::string(most_fraction_, '0'),
                   out);
    } else {
      AppendDigits(fmt::format("{:.{}f}", std::abs(number), most_fraction_), out);
    }
    out += affixes.suffix;
  }

 private:
  struct Affixes {
    std::string prefix;
    std::string suffix;
  };

  std::string TakeAffix(std::string_view& pattern) {
    std::string affix;
    bool quoted = false;
    for (; !pattern.empty(); pattern.remove_prefix(1)) {
      if (pattern.starts_with("''")) {
        pattern.remove_prefix(1);
      } else if (pattern.front() == '\'') {
        quoted = !quoted;
        continue;
      } else if (!quoted) {
        if (pattern.substr(0, 1).find_first_of("#0123456789,.;@") != kNone) break;
        if (pattern.starts_with('%')) scale_ = 100;
        if (pattern.starts_with("‰")) scale_ = 1000;
      }
      affix += pattern.front();
    }
    if (quoted) throw BindError("a quote is not closed");
    return affix;
  }

  static std::string_view TakeDigits(std::string_view& pattern) {
    size_t end = pattern.find_first_not_of("#0,.");
    if (end != kNone && (pattern.substr(end).starts_with("E0") || pattern.substr(end).starts_with("E+0"))) {
      end = pattern.find_first_not_of('0', end + 2);
    }
    const std::string_view digits = pattern.substr(0, end);
    if (digits.find_first_of("#0") == kNone) throw BindError("it needs digits, as in '#,##0.00'");
    pattern.remove_prefix(digits.size());
    return digits;
  }

  void ReadDigits(std::string_view digits) {
    const auto zeros = [](std::string_view part) { return static_cast<size_t>(std::ranges::count(part, '0')); };
    if (const size_t exponent = digits.find('E'); exponent != kNone) {
      least_exponent_ = zeros(digits.substr(exponent));
      signed_exponent_ = digits[exponent + 1] == '+';
      digits = digits.substr(0, exponent);
    }
    const std::string_view whole = digits.substr(0, digits.find('.'));
    const std::string_view fraction = digits.substr(std::min(whole.size() + 1, digits.size()));
    if (fraction.find_first_of(",.") != kNone || fraction.find("#0") != kNone || whole.ends_with(',')) {
      throw BindError("its digits are out of order; write them as in '#,##0.0#'");
    }
    least_whole_ = zeros(whole);
    least_fraction_ = zeros(fraction);
    most_fraction_ = fraction.size();
    if (const size_t last = whole.rfind(','); last != kNone) {
      last_group_ = whole.size() - last - 1;
      const size_t before = whole.substr(0, last).rfind(',');
      other_groups_ = before == kNone || before + 1 == last ? last_group_ : last - before - 1;
    }
  }

  void AppendScientific(double number, std::string& out) const {
    const std::string text = fmt::format("{:.{}e}", number, most_fraction_);
    const size_t mark = text.find('e');
    AppendDigits(text.substr(0, mark), out);
    out += 'E';
    if (signed_exponent_ || text[mark + 1] == '-') out += text[mark + 1];
    out += fmt::format("{:0{}}", std::stoi(text.substr(mark + 2)), least_exponent_);
  }

  /// `digits` has no sign, and as many places as the pattern allows.
  void AppendDigits(const std::string& digits, std::string& out) const {
    std::string whole = digits.substr(0, digits.find('.'));
    std::string fraction = digits.substr(std::min(whole.size() + 1, digits.size()));
    while (fraction.size() > least_fraction_ && fraction.back() == '0') fraction.pop_back();
    if (whole == "0" && least_whole_ == 0 && least_fraction_ != 0) whole.clear();
    if (whole.size() < least_whole_) whole.insert(0, least_whole_ - whole.size(), '0');
    for (size_t left = whole.size(); const char digit : whole) {
      out += digit;
      --left;
      if (last_group_ != 0 && left >= last_group_ && (left - last_group_) % other_groups_ == 0) out += ',';
    }
    if (!fraction.empty()) out += '.' + fraction;
  }

  Affixes positive_;
  Affixes negative_;
  double scale_ = 1;
  size_t least_whole_ = 0;
  size_t least_fraction_ = 0;
  size_t most_fraction_ = 0;
  size_t last_group_ = 0;
  size_t other_groups_ = 0;
  size_t least_exponent_ = 0;
  bool signed_exponent_ = false;
};

CellFormat BooleanPattern(std::string_view pattern) {
  if (std::ranges::count(pattern, ':') != 1) throw BindError("write it as 'yes:no'");
  const size_t colon = pattern.find(':');
  return [yes = std::string(pattern.substr(0, colon)), no = std::string(pattern.substr(colon + 1))](
             const Value& cell, std::string& out) { out += cell.boolean() ? yes : no; };
}

/// The protocol has one type of number, so 3.0 is 3.
void AppendPlain(const Value& cell, std::string& out) {
  constexpr double kExactBound = 0x1p53;
  const bool whole =
      cell.kind() == Kind::kDouble && std::abs(cell.real()) < kExactBound && cell.real() == std::trunc(cell.real());
  AppendText(whole ? Value(static_cast<int64_t>(cell.real())) : cell, out);
}

}  // namespace

CellFormat PlainFormat(DataType type) {
  if (type == DataType::kDate) return PatternFormat(type, "yyyy-MM-dd");
  if (type != DataType::kDateTime && type != DataType::kTimeOfDay) return AppendPlain;
  return [pattern = TimePattern(type == DataType::kDateTime ? "yyyy-MM-dd HH:mm:ss.SSS" : "HH:mm:ss.SSS")](
             const Value& cell, std::string& out) {
    constexpr std::string_view kNoMillis = ".000";
    pattern.Format(cell.datetime(), out);
    if (out.ends_with(kNoMillis)) out.resize(out.size() - kNoMillis.size());
  };
}

CellFormat PatternFormat(DataType type, std::string_view pattern) {
  try {
    if (pattern.size() > kLongestPattern) throw BindError(fmt::format("it may have {} bytes", kLongestPattern));
    if (type == DataType::kString || type == DataType::kUnknown) return AppendPlain;
    if (type == DataType::kNumber) return NumberPattern(pattern);
    if (type == DataType::kBoolean) return BooleanPattern(pattern);
    return [time = TimePattern(pattern)](const Value& cell, std::string& out) { time.Format(cell.datetime(), out); };
  } catch (const BindError& error) {
    throw QueryError(fmt::format("'{}' is no pattern for a {}: {}", pattern, DataTypeName(type), error.what()),
                     "illegal_formatting_patterns");
  }
}

}  // namespace trough
