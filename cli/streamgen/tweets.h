#pragma once

#include <memory>

#include "cli/streamgen/generator.h"

namespace trough {

/// Short posts in several languages, one JSON object a line. Words follow Zipf's law, and topics rise and fade.
std::unique_ptr<Generator> MakeTweetGenerator(uint64_t seed);

}  // namespace trough
