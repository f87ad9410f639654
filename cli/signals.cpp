#include "cli/signals.h"

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <latch>
#include <optional>
#include <thread>

namespace trough {
namespace {

/// Signals this close together are one request: `timeout`, for one, signals both the process and its group.
constexpr std::chrono::milliseconds kEcho{200};

sigset_t StopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  return signals;
}

/// Calls `request` with the first signal, and ends the process at the second. Returns at a signal after `closing`.
template <typename Request>
void AwaitSignals(const std::stop_token& closing, Request request) {
  const sigset_t signals = StopSignals();
  std::optional<std::chrono::steady_clock::time_point> first;
  for (int number = 0; sigwait(&signals, &number) == 0 && !closing.stop_requested();) {
    const auto now = std::chrono::steady_clock::now();
    if (!first) {
      first = now;
      request(number);
    } else if (now - *first >= kEcho) {
      std::_Exit(128 + number);
    }
  }
}

}  // namespace

std::stop_token StopOnSignal() {
  const sigset_t signals = StopSignals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  const std::stop_source stop;
  std::thread([source = stop]() mutable { AwaitSignals({}, [&](int) { source.request_stop(); }); }).detach();
  return stop.get_token();
}

ScopedStopOnSignal::ScopedStopOnSignal() {
  const sigset_t signals = StopSignals();
  pthread_sigmask(SIG_BLOCK, &signals, &earlier_mask_);
  thread_ = std::jthread([this](const std::stop_token& closing) {
    AwaitSignals(closing, [this](int number) {
      received_ = number;
      stop_.request_stop();
    });
  });
}

ScopedStopOnSignal::~ScopedStopOnSignal() {
  thread_.request_stop();
  pthread_kill(thread_.native_handle(), SIGINT);
  thread_.join();
  pthread_sigmask(SIG_SETMASK, &earlier_mask_, nullptr);
}

void WaitForStop(const std::stop_token& stop) {
  std::latch stopped(1);
  const std::stop_callback on_stop(stop, [&] { stopped.count_down(); });
  stopped.wait();
}

}  // namespace trough
