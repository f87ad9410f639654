#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>

#include "engine/base/clock.h"

namespace trough {

/// Wakes the job's thread when there is something for it. A ring before the wait is not lost.
class Doorbell {
 public:
  void Ring() {
    const std::lock_guard lock(mutex_);
    rung_ = true;
    ringing_.notify_one();
  }

  void Wait(std::chrono::microseconds longest) {
    std::unique_lock lock(mutex_);
    ringing_.wait_for(lock, longest, [&] { return rung_; });
    rung_ = false;
  }

 private:
  std::mutex mutex_;
  std::condition_variable ringing_;
  bool rung_ = false;
};

}  // namespace trough
