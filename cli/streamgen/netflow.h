#pragma once

#include <memory>

#include "cli/streamgen/generator.h"

namespace trough {

/// The flows between an office and the servers it uses, as one router would export them. Hosts follow Zipf's law and
/// sizes have a heavy tail. A seed gives the same flows in each `format`: v5, v9 or ipfix. Another throws BindError.
std::unique_ptr<Generator> MakeNetflowGenerator(uint64_t seed, std::string_view format);

}  // namespace trough
