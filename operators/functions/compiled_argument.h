#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "engine/base/error.h"
#include "operators/expression/expression.h"

namespace trough {

/// A text argument that must be compiled before use, such as a pattern or a time zone. A constant is compiled when the
/// script is bound, so that a wrong one is a script error. Any other is compiled whenever it differs from the row
/// before, and a wrong one gives null. A kernel keeps one of these, and works with a copy of it for each chunk.
template <typename Compiled>
class CompiledArgument {
 public:
  using Compile = std::function<Compiled(std::string_view)>;

  explicit CompiledArgument(
      const Expr& argument, Compile compile = [](std::string_view text) { return Compiled(text); }) {
    if (const auto text = ConstantText(argument)) {
      compiled_ = std::make_shared<const Compiled>(compile(*text));
    } else {
      compile_ = std::move(compile);
    }
  }

  /// Null, and counted, if the text is wrong.
  const Compiled* For(std::string_view text, Scratch& scratch) {
    if (compile_ && text != text_) {
      text_ = text;
      try {
        compiled_ = std::make_shared<const Compiled>(compile_(text));
      } catch (const BindError&) {
        compiled_ = nullptr;
      }
    }
    if (!compiled_) scratch.Warn(Warning::kBadArgument);
    return compiled_.get();
  }

 private:
  Compile compile_;  // Missing for a constant.
  std::optional<std::string_view> text_;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace trough
