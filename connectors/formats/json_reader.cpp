#include "connectors/formats/json_reader.h"

#include <algorithm>

#include "connectors/formats/json_scalars.h"
#include "engine/text/ascii.h"

namespace trough {
namespace {

using Token = JsonReader::Token;

const JsonSelection& Everything() {
  static const JsonSelection kEverything(Demand::Whole());
  return kEverything;
}

constexpr bool IsSpace(char c) { return IsBlank(c) && (c == ' ' || c == '\t' || c == '\r' || c == '\n'); }

}  // namespace

// An object whose fields are read is about to be cast to a tuple, by names that the demand does not have.
JsonSelection::JsonSelection(const Demand& demand) : whole_(demand.whole() || !demand.fields().empty()) {
  for (const Demand::Key& key : demand.keys()) {
    sizes_ |= uint64_t{1} << (key.name.size() % 64);
    keys_.push_back(key.name);
    parts_.emplace_back(key.part);
  }
}

std::span<Value> JsonSelection::NewEntries(Arena& arena) const {
  const std::span<Value> entries = arena.Allocate<Value>(2 * keys_.size());
  for (size_t i = 0; i < keys_.size(); ++i) {
    entries[2 * i] = Value(std::string_view(keys_[i]));
    entries[2 * i + 1] = {};
  }
  return entries;
}

[[gnu::cold]] Token JsonReader::Fail(Token token, std::string_view why) {
  failure_ = *token < input_.end ? why : "the record ends before its brackets are closed";
  failure_offset_ = std::min(*token, input_.end);
  return nullptr;
}

/// A token reaches to the next one, less the spaces between them.
inline std::string_view JsonReader::TextOf(Token token) const {
  const char* end = input_.text + std::min(token[1], input_.end);
  while (IsSpace(end[-1])) --end;
  return {input_.text + *token, end};
}

inline std::string_view JsonReader::StringOf(Token token) const {
  const std::string_view quoted = TextOf(token);
  const std::string_view text(quoted.data() + 1, quoted.size() - 2);
  return input_.escapes ? UnescapeJson(text, *arena_) : text;
}

/// Calls `item(token)` for each item between an opening bracket and `close`.
template <typename Item>
[[gnu::always_inline]] inline Token JsonReader::WalkItems(Token token, char close, int depth, Item item) {
  if (depth >= kJsonNestingLimit) return Fail(token, "the nesting is too deep");
  if (Peek(++token) == close) return token + 1;
  while ((token = item(token)) != nullptr) {
    const char next = Peek(token);
    if (next != ',') return next == close ? token + 1 : Fail(token, "a comma or the closing bracket is expected");
    ++token;
  }
  return nullptr;
}

/// Calls `member(key, value)` with the first tokens of each.
template <typename Member>
[[gnu::always_inline]] inline Token JsonReader::WalkObject(Token token, int depth, Member member) {
  return WalkItems(token, '}', depth, [&](Token key) {
    if (Peek(key) != '"') return Fail(key, "a key in double quotes is expected");
    if (Peek(key + 1) != ':') return Fail(key + 1, "a colon is expected");
    return member(key, key + 2);
  });
}

[[gnu::always_inline]] inline Token JsonReader::Skip(Token token, int depth) {
  const char first = Peek(token);
  if (first == '"') return token + 1;
  if (first == '{' || first == '[') return SkipContainer(token, depth);
  if (first != '\0') {
    const std::string_view text = TextOf(token);
    if (first <= '9' ? IsJsonNumber(text) : text == "null" || text == "true" || text == "false") return token + 1;
  }
  return Fail(token, "a value is expected");
}

Token JsonReader::SkipContainer(Token token, int depth) {
  if (Peek(token) == '[') return WalkItems(token, ']', depth, [&](Token item) { return Skip(item, depth + 1); });
  return WalkObject(token, depth, [&](Token, Token value) { return Skip(value, depth + 1); });
}

inline Token JsonReader::Build(Token token, const JsonSelection& selection, int depth, Value& value) {
  const char first = Peek(token);
  if (first == '"') {
    value = Value(StringOf(token));
    return token + 1;
  }
  if (first == '{' && !selection.whole()) return BuildSelected(token, selection, depth, value);
  if (first == '{' || first == '[') return BuildContainer(token, depth, value);
  if (Skip(token, depth) == nullptr) return nullptr;
  if (first == 'n') {
    value = {};
  } else {
    value = first == 't' || first == 'f' ? Value(first == 't') : ParseJsonNumber(TextOf(token));
  }
  return token + 1;
}

Token JsonReader::BuildSelected(Token token, const JsonSelection& selection, int depth, Value& map) {
  const std::span<Value> entries = selection.NewEntries(*arena_);
  map = Value::Map(entries);
  return WalkObject(token, depth, [&](Token key, Token value) {
    const size_t index = selection.Find(StringOf(key));
    if (index == JsonSelection::kUnselected) return Skip(value, depth + 1);
    return Build(value, selection.part(index), depth + 1, entries[2 * index + 1]);
  });
}

Token JsonReader::BuildContainer(Token token, int depth, Value& value) {
  const JsonSelection& everything = Everything();
  const auto build_item = [&](Token first) {
    Value item;
    const Token next = Build(first, everything, depth + 1, item);
    items_.push_back(item);
    return next;
  };
  const auto build_member = [&](Token key, Token first) {
    items_.emplace_back(StringOf(key));
    return build_item(first);
  };
  const size_t outer = items_.size();
  const bool object = Peek(token) == '{';
  token = object ? WalkObject(token, depth, build_member) : WalkItems(token, ']', depth, build_item);
  const std::span<Value> items = arena_->CopyOf<Value>(std::span(items_).subspan(outer));
  items_.resize(outer);
  if (object) {
    value = MakeMap(items);
  } else {
    const std::span<Value> tuples = arena_->Allocate<Value>(items.size());
    for (size_t i = 0; i < items.size(); ++i) tuples[i] = Value::Tuple(items.subspan(i, 1));
    value = Value::Bag(tuples);
  }
  return token;
}

Token JsonReader::BuildUnderKey(Token token, const JsonSelection& selection, Value& map) {
  constexpr std::string_view kKey = "value";
  const std::span<Value> entries = selection.whole() ? arena_->Filled(2, Value(kKey)) : selection.NewEntries(*arena_);
  map = Value::Map(entries);
  const size_t index = selection.whole() ? 0 : selection.Find(kKey);
  return index == JsonSelection::kUnselected ? Skip(token, 0) : Build(token, Everything(), 0, entries[2 * index + 1]);
}

Token JsonReader::Read(const Input& input, const JsonSelection& selection, Arena& arena, Value& map) {
  input_ = input;
  arena_ = &arena;
  const Token next =
      Peek(input.first) == '{' ? Build(input.first, selection, 0, map) : BuildUnderKey(input.first, selection, map);
  return next != nullptr && *next < input.end ? Fail(next, "more follows the value") : next;
}

}  // namespace trough
