#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

namespace simdjson::dom {
class parser;  // NOLINT(readability-identifier-naming)
}

namespace trough {

/// Finds where the tokens of JSON text start, with simdjson's first stage and the widest vectors that the CPU has.
/// It checks the UTF-8, and that each string is closed and free of control characters, but not the grammar. So if it
/// takes many lines at once, no string runs from one of them into the next.
class JsonTokenizer {
 public:
  JsonTokenizer();
  ~JsonTokenizer();

  /// The offsets in `text` of its brackets, colons, commas and scalars, and then its size. They are valid until the
  /// next call. Null if the text fails the checks.
  const uint32_t* Tokenize(std::string_view text);

  /// Why the last call failed.
  std::string_view failure() const { return failure_; }

 private:
  std::unique_ptr<simdjson::dom::parser> parser_;
  std::string_view failure_;
};

}  // namespace trough
