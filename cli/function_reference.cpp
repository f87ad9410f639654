#include "cli/function_reference.h"

#include <fmt/core.h>

#include "operators/functions/function.h"

namespace trough {
namespace {

constexpr std::string_view kIntroduction = R"(# Functions

`trough functions` prints this page. These rules hold unless a function says otherwise:

- Names are case-sensitive, and may start with `org.apache.pig.builtin.`. Pig's typed names, such as `IntSum` and
  `StringConcat`, stand for the general function.
- A null argument gives null. So does a value that the function cannot take, which is also counted in the job's summary.
- Aggregates skip nulls, and a window keeps them up to date without keeping its rows.
- Positions start at 0. Text is counted in UTF-16 units, as in Java, so an emoji is two characters.
- Patterns are Java's regular expressions, with each backslash doubled.
)";

}  // namespace

std::string FunctionReference() {
  std::string page(kIntroduction);
  std::string_view family;
  for (const Function& function : FunctionRegistry::Builtin().functions()) {
    if (function.family != family) {
      family = function.family;
      page += fmt::format("\n## {}\n\n| Function | Gives | Example | Result |\n|---|---|---|---|\n", family);
    }
    const FunctionDoc& doc = function.doc;
    page += fmt::format("| `{}({})` | {} | `{}` | `{}` |\n", doc.name, doc.parameters, doc.summary, doc.example,
                        doc.result);
  }
  return page;
}

}  // namespace trough
