#include "connectors/transports/net/outbox.h"

#include <fmt/core.h>

#include "engine/base/error.h"
#include "engine/base/log.h"

namespace trough {
namespace {

constexpr size_t kMostMessages = 256;
constexpr size_t kMostBytes = size_t{16} << 20;
constexpr Duration kStreamPatience = std::chrono::minutes(10);
constexpr Duration kStaticPatience{10'000};
constexpr Duration kPartingTime{5000};
constexpr Duration kNoticeableWait{1000};

std::string NameWithoutPath(Location location) {
  location.path.clear();
  return location.ToString();
}

}  // namespace

OutboxSettings::OutboxSettings(const OutputRequest& request, LinkSettings link_settings)
    : name(NameWithoutPath(request.location)),
      link(std::move(link_settings)),
      patience(ReadTimeLimit(request.options, "giveUpMsec", request.store.stream ? kStreamPatience : kStaticPatience)) {
}

Outbox::Outbox(Network& network, OutboxSettings settings, Sender send)
    : thread_(network.ServingThread()),
      settings_(std::move(settings)),
      send_(std::move(send)),
      stop_(network.stopping()),
      link_(thread_, settings_.link),
      filled_(thread_),
      pause_(thread_),
      tasks_(thread_, [this](const char* message) { Fail(message); }) {
  tasks_.Spawn(Run());
}

Outbox::~Outbox() {
  thread_.Call([this] {
    closing_ = true;
    link_.WindDown(Duration::zero());
    filled_.Raise();
    pause_.Raise();
  });
}

void Outbox::Put(std::string message) {
  std::unique_lock lock(mutex_);
  const auto has_room = [this] { return messages_.size() < kMostMessages && bytes_ < kMostBytes; };
  if (messages_.empty()) warned_ = false;
  if (!warned_ && failure_.empty() && !changed_.wait_for(lock, kNoticeableWait, has_room)) {
    LogWarning(fmt::format("{} is behind, and holds the job back", settings_.name));
    warned_ = true;
  }
  WaitUntil(lock, has_room);
  bytes_ += message.size();
  messages_.push_back(std::move(message));
  filled_.Waker()();
}

void Outbox::Check() {
  const std::lock_guard lock(mutex_);
  if (!failure_.empty()) throw RunError(failure_);
}

void Outbox::Drain() {
  std::unique_lock lock(mutex_);
  WaitUntil(lock, [this] { return messages_.empty(); });
}

void Outbox::WaitUntil(std::unique_lock<std::mutex>& lock, const std::function<bool()>& done) {
  const auto settled = [&] { return !failure_.empty() || done(); };
  if (!changed_.wait(lock, stop_, settled)) {
    if (!last_moment_) last_moment_ = Time::clock::now() + kPartingTime;
    if (!changed_.wait_until(lock, *last_moment_, settled)) {
      throw RunError(fmt::format("stopped with {} of the results not sent to {}", messages_.size(), settings_.name));
    }
  }
  if (!failure_.empty()) throw RunError(failure_);
}

Task<> Outbox::Run() {
  while (!closing_) {
    if (const std::string* message = Front()) {
      co_await Deliver(*message);
      PopFront();
    } else {
      co_await filled_.Wait();
    }
  }
  link_.Disconnect();
}

Task<> Outbox::Deliver(std::string_view message) {
  BackOff back_off;
  std::optional<Time> failing_since;
  while (!closing_) {
    const std::optional<TransientError> failure = co_await TransientFailureOf(send_(link_, message));
    if (!failure || closing_) break;
    link_.Disconnect();
    if (!failing_since) failing_since = Time::clock::now();
    if (settings_.patience && Time::clock::now() - *failing_since >= *settings_.patience) {
      throw RunError(fmt::format("{}; the time to try again (giveUpMsec) has run out", failure->what()));
    }
    co_await pause_.Wait(back_off.After(*failure, settings_.name));
  }
  link_.Rest();
}

const std::string* Outbox::Front() {
  const std::lock_guard lock(mutex_);
  return messages_.empty() ? nullptr : &messages_.front();
}

void Outbox::PopFront() {
  const std::lock_guard lock(mutex_);
  bytes_ -= messages_.front().size();
  messages_.pop_front();
  changed_.notify_all();
}

void Outbox::Fail(std::string_view cause) {
  link_.Disconnect();
  const std::lock_guard lock(mutex_);
  // The job learns of it only at its next tick, and a quiet stream may not have one for long.
  LogWarning(fmt::format("giving up on {}: {}", settings_.name, cause));
  failure_ = fmt::format("cannot write to {}: {}", settings_.name, cause);
  changed_.notify_all();
}

}  // namespace trough
