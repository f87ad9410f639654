#include <csignal>
#include <cstdio>

#include "cli/arguments.h"
#include "engine/base/error.h"
#include "engine/base/log.h"
#include "language/script_error.h"

namespace {

constexpr int kFailed = 1;
constexpr int kWrongScriptOrUsage = 2;

}  // namespace

int main(int count, char** arguments) {
  using namespace trough;
  std::signal(SIGPIPE, SIG_IGN);  // A reader that leaves shows as a failed write, where it can be dealt with.
  try {
    std::visit([](const auto& command) { Execute(command); }, ParseArguments({arguments + 1, arguments + count}));
    return 0;
  } catch (const ScriptError& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return kWrongScriptOrUsage;
  } catch (const BindError& error) {
    LogError(error.what());
    if (!error.hint().empty()) LogInfo("hint: " + error.hint());
    return kWrongScriptOrUsage;
  } catch (const std::exception& error) {
    LogError(error.what());
    return kFailed;
  }
}
