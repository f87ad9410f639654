#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

struct editline;
struct history;

namespace trough {

/// Reads lines from the terminal with editing, history and completion, and writes only to standard error. From its
/// making on, SIGINT and SIGTERM interrupt a read and do nothing else.
class Prompt {
 public:
  enum class Outcome : uint8_t { kLine, kInterrupted, kEnd };

  /// `vocabulary` gives the names that Tab completes, besides the keywords.
  explicit Prompt(std::function<std::vector<std::string>()> vocabulary);

  /// Appends a line, with its newline. `continues` chooses the prompt for the middle of a statement.
  Outcome Read(bool continues, std::string& text);

  /// Adds an entry to the history and its file, unless it holds a secret.
  void Remember(const std::string& entry);

 private:
  static Prompt& Of(editline* editor);
  unsigned char Complete();

  std::function<std::vector<std::string>()> vocabulary_;
  std::string history_path_;
  std::string label_;
  std::unique_ptr<struct history, void (*)(struct history*)> history_;
  std::unique_ptr<editline, void (*)(editline*)> editor_;
};

}  // namespace trough
