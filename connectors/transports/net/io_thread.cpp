#include "connectors/transports/net/io_thread.h"

#include <future>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>

namespace trough {

IoThread::IoThread() : busy_(context_.get_executor()), thread_([this] { context_.run(); }) {}

IoThread::~IoThread() {
  context_.stop();
  thread_.join();
}

void IoThread::Call(const std::function<void()>& work) {
  std::packaged_task<void()> task(work);
  std::future<void> done = task.get_future();
  asio::post(context_, [task = std::move(task)]() mutable { task(); });
  done.get();
}

TaskGroup::~TaskGroup() {
  std::unique_lock lock(mutex_);
  ended_.wait(lock, [this] { return running_ == 0; });
}

void TaskGroup::Spawn(Task<> task) {
  {
    const std::lock_guard lock(mutex_);
    ++running_;
  }
  asio::co_spawn(thread_.context(), std::move(task), [this](const std::exception_ptr& failure) {
    try {
      if (failure) std::rethrow_exception(failure);
    } catch (const std::exception& error) {
      failed_(error.what());
    }
    // The task's frame, with its arguments, is gone only once this handler has returned.
    asio::post(thread_.context(), [this] {
      const std::lock_guard lock(mutex_);
      if (--running_ == 0) ended_.notify_all();
    });
  });
}

bool TaskGroup::WaitFor(Duration limit) {
  std::unique_lock lock(mutex_);
  return ended_.wait_for(lock, limit, [this] { return running_ == 0; });
}

Signal::Signal(IoThread& thread)
    : thread_(thread), state_(std::make_shared<State>(asio::steady_timer(thread.context()))) {}

Task<> Signal::Wait(std::optional<Duration> limit) {
  if (!state_->raised) {
    using Time = asio::steady_timer::time_point;
    state_->timer.expires_at(limit ? Time::clock::now() + *limit : Time::max());
    error_code cancelled;
    co_await state_->timer.async_wait(asio::redirect_error(asio::use_awaitable, cancelled));
  }
  state_->raised = false;
}

std::function<void()> Signal::Waker() const {
  return [&context = thread_.context(), weak = std::weak_ptr(state_)] {
    asio::post(context, [weak] {
      if (const auto state = weak.lock()) state->Raise();
    });
  };
}

void Signal::State::Raise() {
  raised = true;
  timer.cancel();
}

}  // namespace trough
