#include <unicase.h>
#include <unistr.h>

#include "engine/data/cast.h"
#include "operators/functions/aggregates.h"
#include "operators/functions/function.h"
#include "operators/functions/utf16.h"

namespace trough {
namespace {

using Text = std::string_view;

template <bool kUpper>
std::string_view ChangeCase(std::string_view text, Arena& arena) {
  if (IsAscii(text)) {
    const std::span<char> changed = arena.Allocate<char>(text.size());
    std::ranges::transform(text, changed.begin(), [](char c) { return kUpper ? ToUpper(c) : ToLower(c); });
    return {changed.data(), changed.size()};
  }
  constexpr size_t kMostGrowth = 3;  // Unicode's bound for a case mapping; a stray byte becomes U+FFFD, also 3.
  const std::span<uint8_t> changed = arena.Allocate<uint8_t>(text.size() * kMostGrowth);
  size_t size = changed.size();
  (kUpper ? u8_toupper : u8_tolower)(reinterpret_cast<const uint8_t*>(text.data()), text.size(), nullptr, nullptr,
                                     changed.data(), &size);
  return {reinterpret_cast<const char*>(changed.data()), size};
}

/// Takes the first character off a text that has one. A stray byte is U+FFFD.
ucs4_t TakeCharacter(Text& text) {
  ucs4_t code = 0;
  text.remove_prefix(static_cast<size_t>(u8_mbtouc(&code, reinterpret_cast<const uint8_t*>(text.data()), text.size())));
  return code;
}

Text Join(std::span<const Text> pieces, Arena& arena) {
  size_t size = 0;
  for (const Text piece : pieces) size += piece.size();
  char* const begin = arena.Allocate<char>(size).data();
  char* out = begin;
  for (const Text piece : pieces) out = std::ranges::copy(piece, out).out;
  return {begin, size};
}

template <bool kUpper>
Text ChangeFirst(Scratch& scratch, Text text) {
  if (text.empty()) return text;
  Text rest = text;
  const ucs4_t first = TakeCharacter(rest);
  const ucs4_t changed = kUpper ? uc_toupper(first) : uc_tolower(first);
  if (changed == first) return text;
  std::string head;
  AppendUtf8(changed, head);
  return Join(std::array<Text, 2>{head, rest}, scratch.arena);
}

bool SameButForCase(Text a, Text b) {
  if (IsAscii(a) && IsAscii(b)) return EqualsIgnoringCase(a, b);
  while (!a.empty() && !b.empty()) {
    if (uc_tolower(uc_toupper(TakeCharacter(a))) != uc_tolower(uc_toupper(TakeCharacter(b)))) return false;
  }
  return a.empty() && b.empty();
}

/// Half of a two-unit character becomes '?', which is what Java writes for it.
std::optional<Text> Substring(Scratch& scratch, Text text, int32_t start, int32_t stop) {
  const auto first = static_cast<size_t>(start);
  const auto last = static_cast<size_t>(stop);
  const Utf16Place begin = SeekUtf16(text, first);
  if (start < 0 || stop < start || begin.unit < first) {
    scratch.Warn(Warning::kBadArgument);
    return std::nullopt;
  }
  if (start == stop) return Text("");
  const Utf16Place end = SeekUtf16(text, last);
  Text whole = text.substr(begin.byte, end.byte - begin.byte);
  if (begin.unit == first && end.unit <= last) return whole;
  if (end.unit > last) {
    while (Utf16Units(whole.back()) == 0) whole.remove_suffix(1);
    whole.remove_suffix(1);
  }
  return Join(std::array<Text, 3>{begin.unit > first ? "?" : "", whole, end.unit > last ? "?" : ""}, scratch.arena);
}

int32_t PositionOf(Text text, size_t byte) {
  return byte == Text::npos ? -1 : static_cast<int32_t>(Utf16Length(text.substr(0, byte)));
}

int32_t IndexFrom(Text text, Text sought, int32_t start) {
  return PositionOf(text, text.find(sought, SeekUtf16(text, static_cast<size_t>(std::max(start, 0))).byte));
}

Column Concatenation(const Chunk& arguments, Scratch& scratch) {
  const bool* nulls = AnyNull(arguments.columns, scratch.arena);
  const std::span<Text> joined = scratch.arena.Filled(arguments.size, Text());
  const std::span<Text> pieces = scratch.arena.Allocate<Text>(arguments.columns.size());
  for (Row row = 0; row < arguments.size; ++row) {
    if (nulls != nullptr && nulls[row]) continue;
    for (size_t i = 0; i < pieces.size(); ++i) pieces[i] = arguments.columns[i].cells<Text>()[row];
    joined[row] = Join(pieces, scratch.arena);
  }
  return MakeColumn(joined, nulls);
}

Named BindConcat(const Invocation& call) {
  call.RequireCount(2, SIZE_MAX);
  Overload overload{std::vector(call.arguments.size(), Kind::kChararray), Kind::kChararray, Concatenation};
  const auto raw = [](const Named& part) {
    return part.value->type.kind() == Kind::kBytearray && !part.value->type.json();
  };
  if (std::ranges::all_of(call.arguments, raw)) {
    overload.result = Kind::kBytearray;
    overload.kernel = [](const Chunk& arguments, Scratch& scratch) {
      return CastBytes(Concatenation(arguments, scratch), Kind::kBytearray, scratch);
    };
  }
  return call.Apply({overload});
}

int64_t SizeOfBoxed(const Value& value) {
  if (value.kind() == Kind::kChararray) return static_cast<int64_t>(Utf16Length(value.text()));
  if (value.kind() == Kind::kBytearray) return std::ssize(value.text());
  if (value.kind() == Kind::kMap) return std::ssize(value.items()) / 2;
  return IsComplex(value.kind()) ? std::ssize(value.items()) : 1;
}

/// For numbers and the like, and for tuples whose fields are known.
Column FixedSize(const Chunk& arguments, Scratch& scratch) {
  const Column& values = arguments.columns[0];
  const int64_t size = values.kind == Kind::kTuple ? std::ssize(values.children()) : 1;
  ColumnWriter<int64_t> sizes(values.size, scratch.arena);
  for (Row row = 0; row < values.size; ++row) sizes.Set(row, values.IsNull(row) ? std::nullopt : std::optional(size));
  return sizes.Finish();
}

Named BindSize(const Invocation& call) {
  call.RequireCount(1, 1);
  const Expr& value = call.arguments[0].value;
  const Kind storage = value->type.storage();
  if (storage == Kind::kBag) return {CountTuples(value)};
  if (storage == Kind::kChararray || storage == Kind::kAddress) {
    return call.Apply({Scalar([](Text text) { return static_cast<int64_t>(Utf16Length(text)); })});
  }
  const Kernel boxed = Scalar([](Value cell) { return SizeOfBoxed(cell); }).kernel;
  return {Call("SIZE", Kind::kLong, {value}, storage == Kind::kBytearray ? boxed : FixedSize)};
}

}  // namespace

void RegisterStringFunctions(FunctionRegistry& registry) {
  registry.BeginFamily("Text");
  registry.Add(
      {"LOWER", "text", "The text in lower case.", "LOWER('École')", "école"},
      {Scalar([](Scratch& scratch, std::string_view text) { return ChangeCase<false>(text, scratch.arena); })});
  registry.Add({"UPPER", "text", "The text in upper case.", "UPPER('Straße')", "STRASSE"},
               {Scalar([](Scratch& scratch, std::string_view text) { return ChangeCase<true>(text, scratch.arena); })});
  registry.Add({"LCFIRST", "text", "The text with its first character in lower case.", "LCFIRST('ABC')", "aBC"},
               {Scalar(&ChangeFirst<false>)});
  registry.Add({"UCFIRST", "text", "The text with its first character in upper case.", "UCFIRST('école')", "École"},
               {Scalar(&ChangeFirst<true>)});
  registry.Add({"CONCAT", "text, text, ...", "The texts joined: a bytearray if all are, else a chararray.",
                "CONCAT('a', '-', 'b')", "a-b"},
               BindConcat);
  registry.Add({"SIZE", "value",
                "The characters of a chararray, the bytes of a bytearray, or the items of a bag, tuple, map, JSON "
                "array or JSON object, as a long. Any other value has size 1.",
                "SIZE('café')", "4"},
               BindSize);
  registry.Add({"SUBSTRING", "text, start, stop",
                "The characters from `start` to just before `stop`, which may lie past the end. Null if `start` is "
                "negative, past the end or after `stop`.",
                "SUBSTRING('trough', 1, 99)", "rough"},
               {Scalar(&Substring)});
  registry.Add(
      {"INDEXOF", "text, sought[, start]", "The first position of `sought`, at or after `start`; -1 if there is none.",
       "INDEXOF('banana', 'an', 2)", "3"},
      {Scalar([](Text text, Text sought) { return PositionOf(text, text.find(sought)); }), Scalar(&IndexFrom)});
  registry.Add({"LAST_INDEX_OF", "text, sought", "The last position of `sought`; -1 if there is none.",
                "LAST_INDEX_OF('a.b.c', '.')", "3"},
               {Scalar([](Text text, Text sought) { return PositionOf(text, text.rfind(sought)); })});
  registry.Add({"STARTSWITH", "text, prefix", "Whether the text begins with the prefix.",
                "STARTSWITH('/docs/pig', '/docs')", "true"},
               {Scalar([](Text text, Text prefix) { return text.starts_with(prefix); })});
  registry.Add(
      {"ENDSWITH", "text, suffix", "Whether the text ends with the suffix.", "ENDSWITH('logo.png', '.gif')", "false"},
      {Scalar([](Text text, Text suffix) { return text.ends_with(suffix); })});
  registry.Add({"EqualsIgnoreCase", "text, text", "Whether the texts differ in letter case at most.",
                "EqualsIgnoreCase('École', 'éCOLE')", "true"},
               {Scalar(&SameButForCase)});
  registry.Add({"TRIM", "text", "The text without spaces and control characters at either end.",
                "CONCAT('<', TRIM(' a '), '>')", "<a>"},
               {Scalar([](Text text) { return Trim(text); })});
  registry.Add(
      {"LTRIM", "text", "The text without spaces at its start. Tabs stay.", "CONCAT('<', LTRIM(' a '), '>')", "<a >"},
      {Scalar([](Text text) { return text.substr(std::min(text.find_first_not_of(' '), text.size())); })});
  registry.Add(
      {"RTRIM", "text", "The text without spaces at its end. Tabs stay.", "CONCAT('<', RTRIM(' a '), '>')", "< a>"},
      {Scalar([](Text text) { return text.substr(0, text.find_last_not_of(' ') + 1); })});
}

}  // namespace trough
