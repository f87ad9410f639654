#include "connectors/formats/logs/log_time.h"

#include "engine/text/ascii.h"

namespace trough {
namespace {

/// Whether `text` starts as `shape` does, in which 9 stands for a digit and _ for anything.
bool HasShape(std::string_view text, std::string_view shape) {
  const auto fits = [](char wanted, char c) { return wanted == '9' ? IsDigit(c) : wanted == '_' || wanted == c; };
  return text.size() >= shape.size() && std::equal(shape.begin(), shape.end(), text.begin(), fits);
}

int TwoDigits(std::string_view text, size_t at) { return (text[at] - '0') * 10 + (text[at + 1] - '0'); }

/// From 1 for "Jan"; 0 if the text does not start with a month.
int MonthOf(std::string_view text) {
  constexpr std::string_view kNames = "JanFebMarAprMayJunJulAugSepOctNovDec";
  for (size_t month = 0; month < 12; ++month) {
    if (text.starts_with(kNames.substr(3 * month, 3))) return static_cast<int>(month) + 1;
  }
  return 0;
}

void ReadClock(std::string_view text, CivilTime& civil) {
  civil.hour = TwoDigits(text, 0);
  civil.minute = TwoDigits(text, 3);
  civil.second = TwoDigits(text, 6);
}

}  // namespace

std::optional<DateTime> ParseAccessTime(std::string_view text) {
  if (!HasShape(text, "99/___/9999:99:99:99 _9999") || (text[21] != '+' && text[21] != '-')) return std::nullopt;
  CivilTime civil{TwoDigits(text, 7) * 100 + TwoDigits(text, 9), MonthOf(text.substr(3)), TwoDigits(text, 0)};
  ReadClock(text.substr(12), civil);
  const int hours = TwoDigits(text, 22);
  const int minutes = TwoDigits(text, 24);
  if (hours >= 24 || minutes >= 60) return std::nullopt;
  return FromCivil(civil, (text[21] == '-' ? -60 : 60) * (hours * 60 + minutes));
}

std::optional<CivilTime> TakeBsdTime(std::string_view& text) {
  constexpr std::string_view kClock = " 99:99:99";
  constexpr int64_t kLeapYear = 2000;
  CivilTime civil{.year = kLeapYear, .month = MonthOf(text), .day = 0};
  if (civil.month == 0 || !HasShape(text, "___ _")) return std::nullopt;
  std::string_view rest = text.substr(text[4] == ' ' ? 5 : 4);
  for (int digits = 0; digits < 2 && HasShape(rest, "9"); ++digits, rest.remove_prefix(1)) {
    civil.day = civil.day * 10 + (rest.front() - '0');
  }
  if (!HasShape(rest, kClock)) return std::nullopt;
  ReadClock(rest.substr(1), civil);
  rest.remove_prefix(kClock.size());
  if (HasShape(rest, ".9")) {
    rest.remove_prefix(1);
    for (int weight = 100; HasShape(rest, "9"); weight /= 10, rest.remove_prefix(1)) {
      civil.milli += (rest.front() - '0') * weight;
    }
  }
  if (!FromCivil(civil, 0)) return std::nullopt;
  text = rest;
  return civil;
}

}  // namespace trough
