#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <mutex>

#include "web/snapshot.h"

namespace trough {

/// The ticks of one served relation, on their way from the job's thread to any number of readers. It keeps the latest
/// tick, and while there are readers those of the last second too, so that a burst of ticks does not make a reader that
/// keeps up skip any.
class Channel {
 public:
  /// One reader's place among the ticks. It starts at the latest.
  class Subscription {
   public:
    /// `wake` is called on the job's thread when a tick comes that the reader is waiting for.
    Subscription(std::shared_ptr<Channel> channel, std::function<void()> wake);
    Subscription(const Subscription&) = delete;
    Subscription& operator=(const Subscription&) = delete;
    ~Subscription();

    /// The next tick, or the latest if that is no longer kept. None if the reader has seen them all.
    std::shared_ptr<Snapshot> Next();

   private:
    friend class Channel;

    const std::shared_ptr<Channel> channel_;
    const std::function<void()> wake_;
    uint64_t next_ = 0;  // Counts published ticks.
    bool waiting_ = false;
    std::list<Subscription*>::iterator entry_;
  };

  Channel(const Type& schema, std::shared_ptr<const Encoder> text_encoder);

  /// Never waits for a reader.
  void Publish(const Tick& tick, Table rows);

  /// None before the first tick.
  std::shared_ptr<Snapshot> Latest();

 private:
  using Time = std::chrono::steady_clock::time_point;

  struct Kept {
    std::shared_ptr<Snapshot> snapshot;
    Time published;
  };

  /// Returns what it has dropped, for the caller to free outside the lock.
  std::vector<Kept> DropStale();

  const std::shared_ptr<const Encoders> encoders_;
  std::mutex mutex_;
  std::deque<Kept> kept_;
  size_t kept_weight_ = 0;
  uint64_t published_ = 0;
  std::list<Subscription*> readers_;
};

}  // namespace trough
