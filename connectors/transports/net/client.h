#pragma once

#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "connectors/transport.h"
#include "connectors/transports/net/stream.h"
#include "connectors/transports/network.h"

namespace trough {

/// A failure that another attempt may not meet, as is every system_error.
class TransientError : public std::runtime_error {
 public:
  /// `retry_after` is the wait that the server asked for.
  explicit TransientError(const std::string& message, Duration retry_after = {})
      : std::runtime_error(message), retry_after_(retry_after) {}

  Duration retry_after() const { return retry_after_; }

 private:
  Duration retry_after_;
};

/// What a protocol has to work with during one attempt.
class ClientSession {
 public:
  virtual ~ClientSession() = default;

  /// Replaces the connection that there was.
  virtual Task<> Connect(std::string host, uint16_t port, bool tls) = 0;

  // These two are held to the idle time-out. Read gives 0 once the server has closed.
  virtual Task<> Write(std::string_view bytes) = 0;
  virtual Task<size_t> Read(std::span<char> buffer) = 0;

  /// Says that the server has accepted, and its data follows.
  virtual void Established() = 0;

  /// Passes the next bytes to the format, and waits if the job is behind.
  virtual Task<> Deliver(std::string_view bytes) = 0;
};

/// One way of getting data from a server. It lives through all attempts, so it may keep a cursor.
class ClientProtocol {
 public:
  virtual ~ClientProtocol() = default;

  /// Connects, and delivers until the data ends cleanly. Throws TransientError, or RunError to end the job.
  virtual Task<> Attempt(ClientSession& session) = 0;
};

struct ClientSettings {
  std::string name;  // Of the location, for messages.
  std::shared_ptr<const Framing> framing;
  bool live = true;        // If not, a second attempt would repeat records, and the first must succeed before long.
  bool reconnect = false;  // After a clean end too.
  std::optional<Duration> idle_timeout;
  std::string ca_file;

  /// Reads the options `reconnect` and `idleTimeoutMsec`, for which it holds the defaults.
  void ReadOptions(Options& options);
};

/// A source that runs the protocol again and again, with growing pauses while it fails.
std::unique_ptr<Source> MakeClientSource(Network& network, ClientSettings settings,
                                         std::unique_ptr<ClientProtocol> protocol);

}  // namespace trough
