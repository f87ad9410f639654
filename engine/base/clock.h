#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

namespace trough {

/// Milliseconds: a length of time, or an instant counted from the Unix epoch.
using Millis = int64_t;

/// The time of day as a job sees it. Any thread may ask.
class Clock {
 public:
  virtual ~Clock() = default;
  virtual Millis Now() const = 0;
};

class SystemClock final : public Clock {
 public:
  Millis Now() const override {
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    return std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
  }
};

/// A clock that moves only when told to, so that a test of time never sleeps.
class ManualClock final : public Clock {
 public:
  explicit ManualClock(Millis now) : now_(now) {}
  Millis Now() const override { return now_; }
  void Set(Millis now) { now_ = now; }

 private:
  std::atomic<Millis> now_;
};

/// Division that rounds down, so that instants before 1970 fall into the right interval too. `divisor` is positive.
constexpr int64_t FloorDivide(int64_t dividend, int64_t divisor) {
  return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}

}  // namespace trough
