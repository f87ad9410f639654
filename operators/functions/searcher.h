#pragma once

#include "engine/text/regex.h"
#include "operators/functions/compiled_argument.h"

namespace trough {

/// Searches with each row's pattern, and counts the searches that it gives up.
class Searcher {
 public:
  Searcher(const Expr& pattern, Regex::Extent extent)
      : patterns_(pattern, [extent](std::string_view text) { return Regex(text, extent); }) {}

  /// False if the pattern is wrong.
  bool Use(std::string_view pattern, Scratch& scratch) {
    scratch_ = &scratch;
    const Regex* regex = patterns_.For(pattern, scratch);
    if (regex != nullptr && !(match_ && match_->regex() == *regex)) match_.emplace(*regex);
    return regex != nullptr;
  }

  bool Find(std::string_view text, size_t from = 0) {
    if (match_->Find(text, from)) return true;
    if (match_->gave_up()) scratch_->Warn(Warning::kRegexLimit);
    return false;
  }

  const RegexMatch& match() const { return *match_; }
  Scratch& scratch() const { return *scratch_; }

 private:
  CompiledArgument<Regex> patterns_;
  std::optional<RegexMatch> match_;
  Scratch* scratch_ = nullptr;
};

/// The text that a pattern stands for, if it has no operators.
std::optional<std::string> AsLiteral(std::optional<std::string_view> pattern);

}  // namespace trough
