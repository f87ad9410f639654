#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace trough {

/// The JSON object that is a loader's or storer's last argument. The batch rule, the format and the transport each ask
/// for the options that they know, and what none asked for is an error. A wrong value throws BindError.
class Options {
 public:
  /// Takes the last argument off `arguments` if it starts with '{'.
  explicit Options(std::vector<std::string>& arguments);

  std::optional<std::string> Text(std::string_view name);
  /// The number or truth value may be quoted.
  std::optional<int64_t> Integer(std::string_view name, int64_t least, int64_t most);
  std::optional<bool> Flag(std::string_view name);
  /// One of `choices`.
  std::optional<std::string> Choice(std::string_view name, const std::vector<std::string>& choices);
  /// An array of strings, or one string with commas.
  std::optional<std::vector<std::string>> List(std::string_view name);

  /// Throws for the first option that nothing has asked for, with the nearest known name as the hint.
  void RejectUnknown() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace trough
