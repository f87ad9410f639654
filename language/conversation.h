#pragma once

#include <string>
#include <vector>

#include "language/bind/relation.h"
#include "language/compile.h"

namespace trough {

/// A script that arrives a statement at a time, as at a prompt.
class Conversation {
 public:
  /// `inputs` binds the LOADs, and must outlive the conversation and its plans.
  Conversation(const CompileOptions& options, Catalog& inputs)
      : declarations_{options.parameters}, optimize_(options.optimize), inputs_(inputs) {}

  /// The plan of these statements' own outputs. If it throws ScriptError, they have defined nothing.
  Plan Add(const Script& statements, Catalog& outputs);

  /// The aliases, fields, functions and macros that can be named now.
  std::vector<std::string> Vocabulary() const;

 private:
  Declarations declarations_;
  Names names_;
  bool optimize_;
  Catalog& inputs_;
};

}  // namespace trough
