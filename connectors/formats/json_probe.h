#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/formats/json_path.h"

namespace trough {

/// Lets a transport look into a JSON text before any loader does.
class JsonProbe {
 public:
  /// Each field is a key, or keys joined by dots.
  explicit JsonProbe(std::span<const std::string> fields);

  /// Whether `text`, which may have many lines, is one JSON value.
  bool Read(std::string_view text);

  /// After a Read that succeeded, the first of the fields that it has, as text. Valid until the next Read.
  std::optional<std::string_view> FirstField();

 private:
  std::vector<JsonPath> paths_;
  JsonSelection selection_;
  JsonReader reader_;
  Arena arena_;
  std::string line_;
  Value object_;
};

}  // namespace trough
