#include "connectors/formats/logs/access_reader.h"

#include <ctime>

#include "engine/text/number.h"

namespace trough {
namespace {

using enum AccessFormat::Syntax;

[[gnu::always_inline]] inline const char* FindNonDigit(const char* next, const char* end) {
  return FindBefore(next, end, [](ByteVector bytes) { return bytes - '0' > 9; });
}

[[gnu::always_inline]] inline const char* FindNumber(const char* next, const char* end, bool decimal) {
  if (next != end && *next == '-') return next + 1;
  next = FindNonDigit(next, end);
  return decimal && next != end && *next == '.' ? FindNonDigit(next + 1, end) : next;
}

std::optional<DateTime> ParseEpochTime(std::string_view text, int64_t ticks_a_second) {
  const std::optional<double> ticks = ParseNumber<double>(text);
  if (!ticks) return std::nullopt;
  // Rounded to microseconds first, since 1700000000.123 lies a little below its millisecond.
  const auto micros = FitInteger<int64_t>(std::round(*ticks * (1e6 / static_cast<double>(ticks_a_second))));
  return micros ? std::optional(DateTime{*micros / 1000}) : std::nullopt;
}

/// Moves `next` past the time.
std::optional<DateTime> TakePatternTime(const std::string& pattern, const char*& next, const char* end) {
  std::array<char, 128> text{};
  std::string_view(next, end).copy(text.data(), text.size() - 1);
  std::tm parts{};
  const char* stop = strptime(text.data(), pattern.c_str(), &parts);
  if (stop == nullptr) return std::nullopt;
  next += stop - text.data();
  return FromCivil({parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec},
                   static_cast<int32_t>(parts.tm_gmtoff));
}

}  // namespace

AccessReader::Literal::Literal(std::string_view text) : text_(text) {
  std::memset(&fronts_, text.empty() ? '\n' : text.front(), sizeof fronts_);
  const size_t size = std::min(text.size(), sizeof word_);
  std::memcpy(&word_, text.data(), size);
  std::memset(&mask_, 0xFF, size);
}

inline bool AccessReader::Literal::IsAt(const char* next, const char* end) const {
  uint64_t word = 0;
  std::memcpy(&word, next, sizeof word);
  if ((word & mask_) != word_ || static_cast<size_t>(end - next) < size()) return false;
  return size() <= sizeof word || std::string_view(next, size()) == text_;
}

AccessReader::AccessReader(const AccessFormat& format, size_t wanted) : format_(format), before_(format.before) {
  for (const AccessFormat::Part& part : std::span(format.parts).first(std::max(wanted, format.required))) {
    steps_.push_back({part.syntax, part.field == AccessFormat::kTime, Literal(part.after), {}});
  }
  std::string_view("01/Jan/1970:00:00:00 +0000").copy(time_text_.data(), time_text_.size());
}

inline const char* AccessReader::FindText(const Literal& after, const char* next, const char* end) {
  // A branch, unlike a search, lets the processor go on to the next part before it has seen this one.
  if (*next == '-' && next != end && after.size() != 0 && after.IsAt(next + 1, end)) return next + 1;
  for (;; ++next) {
    next = FindBefore(next, end, [&after](ByteVector bytes) { return bytes == after.fronts(); });
    if (next == end || after.IsAt(next, end)) return next;
  }
}

inline const char* AccessReader::FindQuoted(const Literal& after, const char* next, const char* end) {
  const char* first_quote = end;
  for (;; next += *next == '\\' ? 2 : 1) {
    next = FindBefore(next, end, [](ByteVector bytes) { return (bytes == '"') | (bytes == '\\'); });
    if (next == end) return first_quote;
    if (after.IsAt(next, end)) return next;
    if (*next == '"') first_quote = std::min(first_quote, next);
  }
}

const char* AccessReader::FindList(const Literal& after, const char* next, const char* end) {
  for (const char* stop = next;; stop += stop[-1] == ',' ? 1 : 3) {
    stop = FindText(after, stop, end);
    if (stop == next || stop == end) return stop;
    if (stop[-1] != ',' && !std::string_view(stop, end).starts_with(" : ")) return stop;
  }
}

inline const char* AccessReader::ReadAccessTime(const Step& step, const char* next, const char* end) {
  if (static_cast<size_t>(end - next) < kAccessTimeSize) return nullptr;
  if (std::memcmp(next, time_text_.data(), kAccessTimeSize) != 0) {
    const std::optional<DateTime> time = ParseAccessTime({next, end});
    if (!time) return nullptr;
    if (step.is_time) {
      time_ = *time;
      std::memcpy(time_text_.data(), next, kAccessTimeSize);
    }
  }
  return next + kAccessTimeSize;
}

const char* AccessReader::ReadOtherTime(const Step& step, const char* next, const char* end) {
  const char* stop = next;
  std::optional<DateTime> time;
  if (step.syntax == kPatternTime) {
    time = TakePatternTime(format_.time_pattern, stop, end);
  } else if (step.syntax == kEpochTime) {
    stop = FindNumber(next, end, true);
    time = ParseEpochTime({next, stop}, format_.ticks_a_second);
  } else {
    constexpr ptrdiff_t kIsoSize = std::string_view("2021-07-04T10:20:30+05:30").size();
    if (end - next < kIsoSize) return nullptr;
    stop = next + kIsoSize;
    time = ParseIsoTime({next, stop});
  }
  if (!time) return nullptr;
  time_ = *time;
  return stop;
}

[[gnu::always_inline]] inline const char* AccessReader::FindEnd(const Step& step, const char* next, const char* end) {
  // Not a switch, whose one indirect branch is harder to predict than these.
  const AccessFormat::Syntax syntax = step.syntax;
  if (syntax == kText || syntax == kUserName) {
    const char* stop = FindText(step.after, next, end);
    const bool may_hold_spaces =
        syntax == kText || std::string_view(line_, next).ends_with("- ") || step.after.front() != ' ';
    return may_hold_spaces || std::find(next, stop, ' ') == stop ? stop : nullptr;
  }
  if (syntax == kQuoted) return FindQuoted(step.after, next, end);
  if (syntax == kInteger || syntax == kDecimal) {
    const char* stop = FindNumber(next, end, syntax == kDecimal);
    return step.after.size() != 0 || stop == end || IsBlank(*stop) ? stop : nullptr;
  }
  if (syntax == kAccessTime) return ReadAccessTime(step, next, end);
  return syntax == kList ? FindList(step.after, next, end) : ReadOtherTime(step, next, end);
}

bool AccessReader::Read(std::string_view line) {
  const char* const end = line.end();
  line_ = line.begin();
  if (!before_.IsAt(line_, end)) return Fail(format_.before, line_);
  const char* next = line_ + before_.size();
  for (Step& step : steps_) {
    const char* stop = FindEnd(step, next, end);
    if (stop != nullptr && step.after.IsAt(stop, end)) [[likely]] {
      step.value = {next, stop};
      next = stop + step.after.size();
      continue;
    }
    const auto index = static_cast<size_t>(&step - steps_.data());
    const bool value_ends = stop != nullptr && (stop == end || *stop == step.after.front());
    if (!value_ends || index + 1 < format_.required) return Fail(format_.parts[index].directive, next);
    step.value = {next, stop};
    for (Step& missing : std::span(steps_).subspan(index + 1)) missing.value = "-";
    break;
  }
  return true;
}

bool AccessReader::Fail(std::string_view expected, const char* place) {
  expected_ = expected;
  failure_place_ = place;
  return false;
}

}  // namespace trough
