#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include <boost/asio/awaitable.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>

namespace trough {

namespace asio = boost::asio;
using boost::system::error_code;
using boost::system::system_error;
using Duration = std::chrono::milliseconds;

template <typename T = void>
using Task = asio::awaitable<T>;

/// One thread that runs coroutines, which therefore share state without locks.
class IoThread {
 public:
  IoThread();
  ~IoThread();

  asio::io_context& context() { return context_; }

  /// Runs `work` on this thread, and waits for it. For other threads only.
  void Call(const std::function<void()>& work);

 private:
  asio::io_context context_{1};
  asio::executor_work_guard<asio::io_context::executor_type> busy_;
  std::thread thread_;
};

/// The coroutines that use one object. As its last member, it keeps the object alive until they have ended.
class TaskGroup {
 public:
  /// `failed` is given, on the I/O thread, the message of any exception that ends a task.
  TaskGroup(IoThread& thread, std::function<void(const char*)> failed) : thread_(thread), failed_(std::move(failed)) {}
  ~TaskGroup();

  void Spawn(Task<> task);

  /// Whether all the tasks ended in time. Not for the I/O thread.
  bool WaitFor(Duration limit);

 private:
  IoThread& thread_;
  std::function<void(const char*)> failed_;
  std::mutex mutex_;
  std::condition_variable ended_;
  size_t running_ = 0;
};

/// What one coroutine sleeps on. A Raise before the Wait is not lost.
class Signal {
 public:
  explicit Signal(IoThread& thread);

  /// Returns when it has been raised, or the limit has passed.
  Task<> Wait(std::optional<Duration> limit = std::nullopt);

  /// On the I/O thread.
  void Raise() { state_->Raise(); }

  /// A Raise for any thread, which may outlive the signal.
  std::function<void()> Waker() const;

 private:
  struct State {
    asio::steady_timer timer;
    bool raised = false;

    void Raise();
  };

  IoThread& thread_;
  std::shared_ptr<State> state_;
};

}  // namespace trough
