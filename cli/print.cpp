#include "cli/print.h"

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "cli/command.h"
#include "engine/base/error.h"

namespace trough {

bool Print(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) == bytes.size() && std::fflush(stdout) == 0) return true;
  if (errno == EPIPE) return false;
  throw RunError("cannot write to standard output: " + std::generic_category().message(errno));
}

void Execute(const PrintCommand& command) { Print(command.text); }

}  // namespace trough
