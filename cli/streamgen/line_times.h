#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/io/block.h"

namespace trough {

/// Tells the time of each line of a log or of JSON, as the loader for that format would read it.
class LineTimes {
 public:
  /// With a `time_field`, the lines are JSON. Without one, the format is whichever finds the most times in the first
  /// block.
  explicit LineTimes(const std::optional<std::string>& time_field);

  /// One time for each of the block's lines, kNoTime where there is none. Empty if the first block has no time at all.
  std::vector<Millis> Read(const Block& block);

 private:
  /// Sets the times that it finds.
  using Format = std::function<void(const Block&, std::vector<Millis>&)>;

  std::vector<Format> formats_;  // Those that the lines may still be in.
  bool chosen_ = false;
};

}  // namespace trough
