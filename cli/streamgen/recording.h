#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace trough {

/// What `streamgen replay` sends, and when.
struct ReplaySettings {
  std::string path;
  std::optional<double> speed;  // If set, records go at their own times, this many times as fast.
  bool loop = false;
  std::optional<std::string> time_field;  // Of JSON lines.
  std::optional<uint16_t> port;           // Of a capture's datagrams.
};

/// One pass through the lines of a file, or through the UDP payloads of a capture. Failures throw RunError.
class Recording {
 public:
  struct Message {
    std::string_view bytes;         // Valid until the next call of Next. A line has its newline, if the file has.
    std::optional<int64_t> micros;  // Its time, since 1970. Lines are searched for one only if there is a `speed`.
    bool line = false;
  };

  virtual ~Recording() = default;

  /// No value at the end.
  virtual std::optional<Message> Next() = 0;

  /// About how much of the file has been given out, from 0 to 1.
  virtual double Progress() const = 0;

  /// What has been left out so far and why, for the user. Empty if nothing has.
  virtual std::string Omissions() const = 0;
};

/// Tells the kind of file by its content. Throws BindError for a setting that does not suit it.
std::unique_ptr<Recording> OpenRecording(const ReplaySettings& settings);

}  // namespace trough
