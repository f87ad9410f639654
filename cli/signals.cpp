#include "cli/signals.h"

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <latch>
#include <thread>

namespace trough {
namespace {

/// Signals this close together are one request: `timeout`, for one, signals both the process and its group.
constexpr std::chrono::milliseconds kEcho{200};

[[noreturn]] void AwaitSignals(sigset_t signals, std::stop_source stop) {
  int number = 0;
  sigwait(&signals, &number);
  const auto first = std::chrono::steady_clock::now();
  stop.request_stop();
  do {
    sigwait(&signals, &number);
  } while (std::chrono::steady_clock::now() - first < kEcho);
  std::_Exit(128 + number);
}

}  // namespace

std::stop_token StopOnSignal() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  const std::stop_source stop;
  std::thread(AwaitSignals, signals, stop).detach();
  return stop.get_token();
}

void WaitForStop(const std::stop_token& stop) {
  std::latch stopped(1);
  const std::stop_callback on_stop(stop, [&] { stopped.count_down(); });
  stopped.wait();
}

}  // namespace trough
