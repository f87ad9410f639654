#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

namespace trough {

/// How fast a stream goes, and when it ends: at the first limit reached.
struct Pace {
  double rate = 0;  // Records a second; 0 for as many as the target takes.
  std::optional<uint64_t> count;
  std::optional<double> seconds;
};

/// Deals out a stream's records over time, from its construction on.
class Pacer {
 public:
  /// A target that held the stream up gets at most this much of the missed time made up, in place of a flood.
  static constexpr double kMostSecondsBehind = 1;

  explicit Pacer(const Pace& pace) : pace_(pace) {}

  /// How many records to send now. If none is due, it naps.
  size_t Next();

  /// Sleeps for about that long, but briefly enough that the caller soon notices a stop.
  static void Nap(double seconds);

  bool CountReached() const { return records_ == pace_.count; }
  bool TimeIsUp() const { return pace_.seconds && ElapsedSeconds() >= *pace_.seconds; }

  uint64_t records() const { return records_; }
  double ElapsedSeconds() const;

 private:
  Pace pace_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  uint64_t records_ = 0;
  double schedule_ = 0;  // The records that have been dealt out, and those given up after a stall.
};

}  // namespace trough
