#pragma once

#include <memory>

#include "cli/streamgen/generator.h"

namespace trough {

/// The events of the Yahoo Streaming Benchmark, one JSON object a line: views, clicks and purchases of 1,000 ads.
std::unique_ptr<Generator> MakeAdGenerator(uint64_t seed);

}  // namespace trough
