#include <fmt/core.h>

#include "cli/command.h"
#include "cli/print.h"
#include "cli/testing/test_run.h"
#include "engine/base/error.h"

namespace trough {

void Execute(const TestCommand& command) {
  std::vector<TestCase> tests;
  for (const std::string& path : command.paths) std::ranges::move(ReadTestFile(path), std::back_inserter(tests));
  size_t failed = 0;
  for (const TestCase& test : tests) {
    const std::string failure = RunTest(test, command.optimize);
    failed += failure.empty() ? 0 : 1;
    Print(fmt::format("{}  {}: {}\n{}", failure.empty() ? "ok  " : "FAIL", test.place, test.name, failure));
  }
  if (failed != 0) throw RunError(fmt::format("{} of {} tests failed", failed, tests.size()));
  Print(fmt::format("{} passed\n", tests.size()));
}

}  // namespace trough
