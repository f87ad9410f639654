#pragma once

#include <stop_token>

#include "cli/streamgen/generator.h"
#include "cli/streamgen/pacer.h"
#include "cli/streamgen/target.h"

namespace trough {

/// Sends the generator's records to the target until the pacer, the target or `stop` ends the stream.
void Pump(Generator& generator, Pacer& pacer, Target& target, const std::stop_token& stop);

}  // namespace trough
