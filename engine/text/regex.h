#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

struct pcre2_real_code_8;
struct pcre2_real_match_data_8;

namespace trough {

/// A compiled pattern in Java's dialect, over UTF-8 text that need not be valid. Threads may share it.
class Regex {
 public:
  enum class Extent : uint8_t { kAnywhere, kWholeText };

  /// Throws BindError if the pattern is wrong.
  explicit Regex(std::string_view pattern, Extent extent = Extent::kAnywhere);

  /// The number of capturing groups.
  size_t groups() const;
  std::optional<size_t> GroupNamed(std::string_view name) const;

  /// Whether one is a copy of the other.
  bool operator==(const Regex& other) const = default;

 private:
  friend class RegexMatch;
  std::shared_ptr<pcre2_real_code_8> code_;
  bool jit_ = false;
};

/// One thread's searches with a Regex. Make it once for a chunk, not once for a row.
class RegexMatch {
 public:
  explicit RegexMatch(const Regex& regex);

  const Regex& regex() const { return regex_; }

  /// Looks for the first match that starts at byte `from` or later. A search that takes too many steps finds nothing.
  bool Find(std::string_view text, size_t from = 0);

  /// Whether the last search was given up for taking too many steps.
  bool gave_up() const { return gave_up_; }

  // Of the last match. Group 0 is all of it; a group that took no part has no value.
  size_t begin() const { return offsets_[0]; }
  size_t end() const { return offsets_[1]; }
  std::optional<std::string_view> Group(size_t group) const {
    if (group >= groups_set_ || offsets_[2 * group] == std::string_view::npos) return std::nullopt;
    return text_.substr(offsets_[2 * group], offsets_[2 * group + 1] - offsets_[2 * group]);
  }

  /// Where to look for the next match: after the last, or one character further if that was empty.
  size_t Resume() const;

 private:
  Regex regex_;
  std::shared_ptr<pcre2_real_match_data_8> data_;
  const size_t* offsets_;
  std::string_view text_;
  size_t groups_set_ = 0;
  bool gave_up_ = false;
};

}  // namespace trough
