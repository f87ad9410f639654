#pragma once

#include <string>

#include "cli/testing/test_file.h"

namespace trough {

/// Runs a test on a virtual clock, with nothing opened but files to read. Gives the first difference from what is
/// expected as indented lines, and nothing if there is none. Throws ScriptError, or BindError if the test does not fit
/// its script.
std::string RunTest(const TestCase& test, bool optimize);

}  // namespace trough
