#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace trough {

/// Cuts the body of one text/event-stream reply into Server-Sent Events.
class EventParser {
 public:
  /// The fields between two blank lines.
  struct Event {
    std::string type;
    std::optional<std::string> id;
    std::optional<std::string> data;  // Only the start of it, if it is too long for a record.
  };

  explicit EventParser(std::function<void(Event&)> deliver) : deliver_(std::move(deliver)) {}

  /// The next bytes, cut anywhere.
  void Append(std::string_view bytes);

  /// Whether data would be lost if the reply ended here.
  bool inside_event() const { return event_.data || line_.starts_with("data"); }

  /// The milliseconds that the server wants before a new connection.
  int64_t retry() const { return retry_; }

 private:
  void TakeLine(std::string_view line);

  std::function<void(Event&)> deliver_;
  std::string line_;
  Event event_;
  int64_t retry_ = 0;
  bool at_start_ = true;
  bool after_return_ = false;  // The last byte was a CR, whose LF may come next.
};

}  // namespace trough
