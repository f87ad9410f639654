#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/base/clock.h"
#include "language/source.h"

namespace trough {

/// Lines for a LOAD, or the rows of one tick of a STORE or DUMP.
struct Section {
  std::string name;   // An alias, or a location in quotes.
  std::string place;  // FILE:LINE.
  std::string text;
  bool ordered = false;
};

/// A span of virtual time: what arrives in it, and what is emitted by its end.
struct TestStep {
  std::string place;
  int64_t batches = 0;  // None for the start of the job, and for the end of its input.
  std::vector<Section> inputs;
  std::vector<Section> expected;
};

struct TestCase {
  std::string name;
  std::string place;
  std::optional<Script> script;
  std::vector<std::string> parameters;  // Each NAME=VALUE.
  Millis clock = 4'102'444'800'000;     // The year 2100, so that no real record lies in the future.
  std::vector<TestStep> steps;          // The first is the start; its inputs are whole.
};

/// The lines of `text`, the last of which need not end.
std::vector<std::string> LinesOf(const std::string& text);

/// The tests of a file in the form that docs/testing.md describes. Throws BindError.
std::vector<TestCase> ReadTestFile(const std::string& path);

}  // namespace trough
