#pragma once

#include <memory>
#include <string_view>

#include "cli/streamgen/generator.h"

namespace trough {

/// Where generated messages go. One thread uses it.
class Target {
 public:
  virtual ~Target() = default;

  /// Whether there is someone to send to. It may wait a moment for that, and is asked again if it says no.
  virtual bool Ready() { return true; }

  /// Whether the receiver sees where each message ends, as with datagrams.
  virtual bool keeps_boundaries() const { return false; }

  /// Delivers the messages, waiting for as long as the receiver holds them back. False if the receiver has had enough.
  /// Throws RunError.
  virtual bool Send(const Messages& messages) = 0;
};

/// Opens `stdout:`, a bare host or a URL. Throws BindError for a wrong target, and RunError if it cannot be opened.
std::unique_ptr<Target> OpenTarget(std::string_view text);

}  // namespace trough
