#include <fmt/core.h>
#include <gtest/gtest.h>

#include "operators/functions/function.h"
#include "rig.h"

namespace trough {
namespace {

TEST(Functions, EachExampleGivesItsResult) {
  for (const Function& function : FunctionRegistry::Builtin().functions()) {
    // test_functions.py runs the examples that need a file or a DEFINE.
    if (function.doc.example.ends_with(".mmdb')") || function.doc.example.starts_with("DEFINE")) continue;
    SCOPED_TRACE(function.doc.example);
    Rig rig(fmt::format("STORE (FOREACH (LOAD 'live:in') GENERATE {}) INTO 'seen:out';", function.doc.example));
    rig.Feed("one row\n");
    rig.End();
    EXPECT_EQ(rig.rows(), std::vector<Lines>{Lines{std::string(function.doc.result)}});
  }
}

}  // namespace
}  // namespace trough
