#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace trough {

/// Reads a command line, without the program's name, in Trough's spelling or Pig's. Throws BindError.
Command ParseArguments(std::vector<std::string> arguments);

}  // namespace trough
