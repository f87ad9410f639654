#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/data/demand.h"
#include "engine/data/value.h"

namespace trough {

/// How deep the objects and arrays of one record may be nested.
inline constexpr int kJsonNestingLimit = 1024;

/// What to build of a JSON value. A scalar or an array is always built whole. Unless it is whole, an object becomes a
/// map with exactly `keys`, in their order, which are null where the object lacks them.
class JsonSelection {
 public:
  explicit JsonSelection(const Demand& demand);

  static constexpr size_t kUnselected = SIZE_MAX;

  /// The position of `key` among the keys.
  size_t Find(std::string_view key) const {
    if ((sizes_ >> (key.size() % 64) & 1) == 0) return kUnselected;
    for (size_t i = 0; i < keys_.size(); ++i) {
      if (keys_[i] == key) return i;
    }
    return kUnselected;
  }

  bool whole() const { return whole_; }
  const JsonSelection& part(size_t index) const { return parts_[index]; }

  /// The entries of the map, all null. Its keys point into the selection.
  std::span<Value> NewEntries(Arena& arena) const;

 private:
  bool whole_;
  uint64_t sizes_ = 0;  // A bit for the size of each key, which rules out most others at once.
  std::vector<std::string> keys_;
  std::vector<JsonSelection> parts_;
};

/// Builds the selected parts of a record from its tokens. It checks the grammar of the rest too, so that whether a
/// record is valid does not depend on the selection.
class JsonReader {
 public:
  using Token = const uint32_t*;

  /// One record among the tokens that a JsonTokenizer has found in `text`.
  struct Input {
    const char* text = nullptr;
    Token first = nullptr;
    uint32_t end = 0;      // The offset in `text` at which the record ends.
    bool escapes = false;  // Whether it has any. They have been checked.
  };

  /// Makes `map` of the record; a value that is no object stands under the key "value". Text without escapes stays
  /// where it is. Returns the token after the record, or null if the record is invalid.
  Token Read(const Input& input, const JsonSelection& selection, Arena& arena, Value& map);

  // Of a record that was invalid.
  std::string_view failure() const { return failure_; }
  uint32_t failure_offset() const { return failure_offset_; }

 private:
  // Each of these takes the first token of a value, and returns the one after it or null.
  Token Skip(Token token, int depth);
  Token SkipContainer(Token token, int depth);
  Token Build(Token token, const JsonSelection& selection, int depth, Value& value);
  Token BuildSelected(Token token, const JsonSelection& selection, int depth, Value& map);
  Token BuildContainer(Token token, int depth, Value& value);
  Token BuildUnderKey(Token token, const JsonSelection& selection, Value& map);
  template <typename Member>
  Token WalkObject(Token token, int depth, Member member);
  template <typename Item>
  Token WalkItems(Token token, char close, int depth, Item item);

  char Peek(Token token) const { return *token < input_.end ? input_.text[*token] : '\0'; }
  std::string_view TextOf(Token token) const;
  std::string_view StringOf(Token token) const;
  Token Fail(Token token, std::string_view why);

  Input input_;
  Arena* arena_ = nullptr;
  std::vector<Value> items_;  // Of the containers that are being built, innermost last.
  std::string_view failure_;
  uint32_t failure_offset_ = 0;
};

}  // namespace trough
