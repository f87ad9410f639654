#pragma once

#include <memory>

#include "cli/streamgen/generator.h"

namespace trough {

/// The combined access log of a server that hosts the code of many projects. The third part of each path is a project.
std::unique_ptr<Generator> MakeAccessLogGenerator(uint64_t seed);

/// The messages of a small site's servers, in RFC 3164 and RFC 5424. One host at a time has more than its share of
/// errors.
std::unique_ptr<Generator> MakeSyslogGenerator(uint64_t seed);

}  // namespace trough
