#include "connectors/transports/net/client.h"

#include <random>

#include <fmt/format.h>

#include "connectors/transports/net/room.h"
#include "engine/base/error.h"
#include "engine/base/log.h"

namespace trough {
namespace {

constexpr Duration kConnectTime{10'000};
constexpr Duration kPartingTime{200};  // After Stop, to read what has arrived.
constexpr Duration kLongestIdleTime = std::chrono::days(7);
constexpr int kStaticAttempts = 4;

/// Pauses that double, each shortened at random so that the clients of one server do not return together.
class BackOff {
 public:
  Duration Next() {
    const Duration pause = std::exchange(next_, std::min(2 * next_, kLongest));
    return pause * std::uniform_int_distribution(75, 100)(random_) / 100;
  }

  void Reset() { next_ = kShortest; }

 private:
  static constexpr Duration kShortest{250};
  static constexpr Duration kLongest{16'000};

  Duration next_ = kShortest;
  std::minstd_rand random_{std::random_device()()};
};

class ClientSource final : public Source, private ClientSession {
 public:
  ClientSource(IoThread& thread, ClientSettings settings, std::unique_ptr<ClientProtocol> protocol)
      : thread_(thread),
        settings_(std::move(settings)),
        protocol_(std::move(protocol)),
        stop_(thread),
        tasks_(thread, [this](const char* message) {
          inlet_->Fail(fmt::format("cannot read {}: {}", settings_.name, message));
        }) {}

  void Start(Inlet& inlet) override {
    inlet_ = &inlet;
    if (!settings_.ca_file.empty()) tls_ = MakeClientTls(settings_.ca_file);
    tasks_.Spawn(Run());
  }

  void Stop() override {
    thread_.Call([this] {
      stopping_ = true;
      stop_.Raise();
      if (stream_) stream_->WindDown(kPartingTime);
    });
  }

 private:
  Task<> Run() {
    for (int attempts = 1; !stopping_; ++attempts) {
      const std::optional<TransientError> failure = co_await Attempt();
      if (stopping_ || (!failure && !settings_.reconnect)) break;
      Duration pause = back_off_.Next();
      if (failure) {
        if (!settings_.live && delivered_) throw RunError(fmt::format("the reply was cut short: {}", failure->what()));
        if (!settings_.live && attempts == kStaticAttempts) throw RunError(failure->what());
        pause = std::max(pause, failure->retry_after());
        LogWarning(fmt::format("{}: {}; trying again in {:.1f} s", settings_.name, failure->what(),
                               std::chrono::duration<double>(pause).count()));
        announced_ = false;
      }
      co_await stop_.Wait(pause);
    }
    inlet_->Finish();
  }

  /// No value if the data ended cleanly.
  Task<std::optional<TransientError>> Attempt() {
    std::optional<TransientError> failure;
    framer_ = settings_.framing->MakeFramer(std::make_shared<Origin>(settings_.name), *inlet_);
    try {
      co_await protocol_->Attempt(*this);
    } catch (const TransientError& error) {
      failure = error;
    } catch (const system_error& error) {
      failure.emplace(error.code().message());
    }
    stream_.reset();
    framer_->End(!failure);
    co_await WaitForRoom(*inlet_, thread_);
    co_return failure;
  }

  Task<> Connect(std::string host, uint16_t port, bool tls) override {
    if (stopping_) throw system_error(asio::error::operation_aborted);
    stream_.emplace(Socket(thread_.context()));
    co_await stream_->Connect(host, port, kConnectTime);
    if (!tls) co_return;
    if (!tls_) tls_ = MakeClientTls(settings_.ca_file);
    stream_->SetDeadline(kConnectTime);
    co_await stream_->Handshake(tls_, host);
  }

  Task<> Write(std::string_view bytes) override {
    stream_->SetDeadline(settings_.idle_timeout);
    co_await stream_->Write(bytes);
  }

  Task<size_t> Read(std::span<char> buffer) override {
    stream_->SetDeadline(settings_.idle_timeout);
    try {
      const size_t size = co_await stream_->ReadSome(buffer);
      if (size == 0 && stopping_) throw system_error(asio::error::operation_aborted);
      co_return size;
    } catch (const system_error& error) {
      if (error.code() != asio::error::timed_out) throw;
      throw TransientError("the server has been silent for too long");
    }
  }

  void Established() override {
    if (!settings_.live) return;
    inlet_->Report("connections", ++connections_);
    if (!std::exchange(announced_, true)) LogInfo("connected to " + settings_.name);
  }

  Task<> Deliver(std::string_view bytes) override {
    if (bytes.empty()) co_return;
    delivered_ = true;
    back_off_.Reset();
    framer_->Append(bytes);
    if (framer_->Flush()) co_return;
    stream_->SetDeadline(std::nullopt);  // The silence is ours.
    co_await WaitForRoom(*inlet_, thread_);
  }

  IoThread& thread_;
  const ClientSettings settings_;
  const std::unique_ptr<ClientProtocol> protocol_;
  Inlet* inlet_ = nullptr;
  TlsContext tls_;
  std::optional<Stream> stream_;
  std::unique_ptr<Framer> framer_;
  BackOff back_off_;
  uint64_t connections_ = 0;
  bool announced_ = false;
  bool delivered_ = false;
  bool stopping_ = false;
  Signal stop_;
  TaskGroup tasks_;
};

}  // namespace

void ClientSettings::ReadOptions(Options& options) {
  reconnect = options.Flag("reconnect").value_or(reconnect);
  if (reconnect && !live) {
    throw BindError("option 'reconnect' needs a loader that follows feeds", "use HStream or HStreamJson", "reconnect");
  }
  if (const auto millis = options.Integer("idleTimeoutMsec", 0, kLongestIdleTime.count())) {
    idle_timeout = *millis == 0 ? std::nullopt : std::optional(Duration(*millis));
  }
}

std::unique_ptr<Source> MakeClientSource(Network& network, ClientSettings settings,
                                         std::unique_ptr<ClientProtocol> protocol) {
  return std::make_unique<ClientSource>(network.InputThread(), std::move(settings), std::move(protocol));
}

}  // namespace trough
