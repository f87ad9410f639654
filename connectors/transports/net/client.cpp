#include "connectors/transports/net/client.h"

#include <map>
#include <set>

#include <fmt/core.h>

#include "connectors/transports/document.h"
#include "connectors/transports/net/room.h"
#include "engine/base/error.h"
#include "engine/base/log.h"

namespace trough {
namespace {

constexpr Duration kPartingTime{200};  // After Stop, to read what has arrived.
constexpr int kStaticAttempts = 4;
constexpr size_t kMostDigests = 65'536;

class ClientSource final : public Source, private ClientSession {
 public:
  ClientSource(IoThread& thread, ClientSettings settings, std::unique_ptr<ClientProtocol> protocol)
      : thread_(thread),
        settings_(std::move(settings)),
        protocol_(std::move(protocol)),
        link_(thread, settings_.link),
        stop_(thread),
        tasks_(thread, [this](const char* message) {
          link_.Disconnect();
          inlet_->Fail(fmt::format("cannot read {}: {}", settings_.name, message));
        }) {}

  void Start(Inlet& inlet) override {
    inlet_ = &inlet;
    tasks_.Spawn(Run());
  }

  void Stop() override {
    thread_.Call([this] {
      stopping_ = true;
      stop_.Raise();
      link_.WindDown(kPartingTime);
    });
  }

 private:
  Task<> Run() {
    for (int attempts = 1; !stopping_; ++attempts) {
      const auto start = std::chrono::steady_clock::now();
      const std::optional<TransientError> failure = co_await Attempt();
      if (stopping_) break;
      Duration pause{};
      if (failure) {
        if (!settings_.live && delivered_) throw RunError(fmt::format("the reply was cut short: {}", failure->what()));
        if (!settings_.live && attempts == kStaticAttempts) throw RunError(failure->what());
        pause = back_off_.After(TransientError(failure->what(), std::max(failure->retry_after(), least_pause_)),
                                settings_.name);
        announced_ = false;
      } else if (settings_.poll) {
        pause = std::chrono::ceil<Duration>(start + *settings_.poll - std::chrono::steady_clock::now());
      } else if (settings_.reconnect.value_or(expects_more_ && settings_.live)) {
        pause = std::max(back_off_.Next(), least_pause_);
      } else {
        break;
      }
      co_await stop_.Wait(pause);
    }
    inlet_->Finish();
  }

  /// No value if the data ended cleanly.
  Task<std::optional<TransientError>> Attempt() {
    framer_ = settings_.framing->MakeFramer(std::make_shared<Origin>(settings_.name), *inlet_);
    repeats_ = {cursor_.digests.begin(), cursor_.digests.end()};
    expects_more_ = false;
    std::optional<TransientError> failure = co_await TransientFailureOf(protocol_->Attempt(*this));
    link_.Disconnect();
    framer_->End(!failure);
    co_await WaitForRoom(*inlet_, thread_);
    co_return failure;
  }

  Link& link() override { return link_; }

  void Established() override {
    if (!settings_.live) return;
    Count("connections");
    if (!std::exchange(announced_, true)) LogInfo("connected to " + settings_.name);
  }

  Task<> Deliver(std::string_view bytes) override {
    if (bytes.empty()) co_return;
    NoteProgress();
    framer_->Append(bytes);
    co_await Flush();
  }

  void TakeMessage(std::string& message, std::optional<std::string_view> position) override {
    if (position) {
      MoveCursor(*position);
      const uint64_t digest = std::hash<std::string>()(message);
      if (repeats_.extract(digest)) return Count("repeats dropped");
      if (!position->empty() && cursor_.digests.size() < kMostDigests) cursor_.digests.push_back(digest);
    }
    NoteProgress();
    if (settings_.framing->splittable()) JoinLines(message);
    framer_->AppendMessage(message, {});
  }

  void TakeReply(std::string body) override {
    NoteProgress();
    const auto origin = std::make_shared<Origin>(settings_.name);
    PushDocument(std::move(body), *settings_.framing, origin, *inlet_);
    inlet_->Push({.origin = origin, .ends_batch = true});
  }

  Task<> Flush() override {
    if (framer_->Flush()) co_return;
    link_.Rest();
    co_await WaitForRoom(*inlet_, thread_);
  }

  const FeedCursor& cursor() const override { return cursor_; }

  void MoveCursor(std::string_view position) override {
    if (position == cursor_.position) return;
    cursor_.position = position;
    cursor_.digests.clear();
    repeats_.clear();
  }

  void ExpectMore() override { expects_more_ = true; }
  void SetLeastPause(Duration pause) override { least_pause_ = std::min(pause, kLongestRetryAfter); }
  void Count(std::string_view name) override { inlet_->Report(name, ++counts_[name]); }

  void NoteProgress() {
    delivered_ = true;
    back_off_.Reset();
  }

  IoThread& thread_;
  const ClientSettings settings_;
  const std::unique_ptr<ClientProtocol> protocol_;
  Inlet* inlet_ = nullptr;
  Link link_;
  std::unique_ptr<Framer> framer_;
  FeedCursor cursor_;
  std::multiset<uint64_t> repeats_;  // The cursor's digests that this attempt has not met again.
  BackOff back_off_;
  Duration least_pause_{};
  std::map<std::string_view, uint64_t> counts_;
  bool announced_ = false;
  bool delivered_ = false;
  bool expects_more_ = false;
  bool stopping_ = false;
  Signal stop_;
  TaskGroup tasks_;
};

}  // namespace

void ClientSettings::ReadOptions(Options& options) {
  if (const std::optional<bool> given = options.Flag("reconnect")) reconnect = given;
  if (reconnect == true && !live) {
    throw BindError("option 'reconnect' needs a loader that follows feeds", "use HStream or HStreamJson", "reconnect");
  }
  link.idle_timeout = ReadTimeLimit(options, "idleTimeoutMsec", link.idle_timeout);
}

std::unique_ptr<Source> MakeClientSource(Network& network, ClientSettings settings,
                                         std::unique_ptr<ClientProtocol> protocol) {
  return std::make_unique<ClientSource>(network.InputThread(), std::move(settings), std::move(protocol));
}

}  // namespace trough
