#include "operators/functions/patterns.h"

#include "engine/text/ascii.h"
#include "operators/functions/function.h"
#include "operators/functions/map_to_bags.h"
#include "operators/functions/searcher.h"

namespace trough {
namespace {

using Text = std::string_view;
using Extent = Regex::Extent;

/// The overload for `function(searcher, text, more...)`. In a script its arguments are the text, the pattern, and more.
template <typename... More, typename Function>
Overload Searching(const Expr& pattern, Extent extent, Function function) {
  return Scalar(
      [function, searcher = Searcher(pattern, extent)](Scratch& scratch, Text text, Text regex, More... more) mutable {
        return searcher.Use(regex, scratch) ? function(searcher, text, more...) : std::nullopt;
      });
}

Text ReplaceLiteral(Text text, Text from, Text to, Arena& arena) {
  const auto find = [&](size_t at) { return from.size() == 1 ? text.find(from[0], at) : text.find(from, at); };
  size_t hit = find(0);
  if (hit == Text::npos) return text;
  size_t most = text.size();
  for (size_t at = hit; to.size() > from.size() && at != Text::npos; at = find(at + from.size())) most += to.size();
  char* const begin = arena.Allocate<char>(most).data();
  char* out = begin;
  size_t copied = 0;
  for (; hit != Text::npos; hit = find(copied)) {
    out = std::ranges::copy(to, std::ranges::copy(text.substr(copied, hit - copied), out).out).out;
    copied = hit + from.size();
  }
  return {begin, std::ranges::copy(text.substr(copied), out).out};
}

/// Reads the group after a '$' in a replacement: a name in braces, or as many digits as make a group that exists.
std::optional<size_t> ReadGroup(Text& rest, const Regex& regex) {
  if (const size_t close = rest.find('}'); rest.starts_with('{') && close != Text::npos) {
    const Text name = rest.substr(1, close - 1);
    rest.remove_prefix(close + 1);
    return regex.GroupNamed(name);
  }
  std::optional<size_t> group;
  for (; !rest.empty() && IsDigit(rest.front()); rest.remove_prefix(1)) {
    const size_t longer = group.value_or(0) * 10 + static_cast<size_t>(rest.front() - '0');
    if (longer > regex.groups()) break;
    group = longer;
  }
  return group;
}

/// Appends Java's replacement for the current match. False if the replacement is wrong.
bool AppendReplacement(Text replacement, const Searcher& searcher, std::string& out) {
  while (!replacement.empty()) {
    const char c = replacement.front();
    replacement.remove_prefix(1);
    if (c == '$') {
      const std::optional<size_t> group = ReadGroup(replacement, searcher.match().regex());
      if (!group) return false;
      out += searcher.match().Group(*group).value_or("");
    } else if (c == '\\') {
      if (replacement.empty()) return false;
      out += replacement.front();
      replacement.remove_prefix(1);
    } else {
      out += c;
    }
  }
  return true;
}

std::optional<Text> ReplaceMatches(Searcher& searcher, Text text, Text replacement) {
  thread_local std::string out;
  out.clear();
  size_t copied = 0;
  for (size_t from = 0; searcher.Find(text, from); from = searcher.match().Resume()) {
    out += text.substr(copied, searcher.match().begin() - copied);
    copied = searcher.match().end();
    if (!AppendReplacement(replacement, searcher, out)) {
      searcher.scratch().Warn(Warning::kBadArgument);
      return std::nullopt;
    }
  }
  if (searcher.match().gave_up()) return std::nullopt;
  return out.empty() ? text.substr(copied) : searcher.scratch().arena.Copy(out += text.substr(copied));
}

Named BindReplace(const Invocation& call) {
  call.RequireCount(3, 3);
  const std::vector<Expr> values = call.values();
  const std::optional<std::string> from = AsLiteral(ConstantText(values[1]));
  const bool literal = from && ConstantText(values[2]).value_or("$").find_first_of("$\\") == Text::npos;
  if (!literal) return call.Apply({Searching<Text>(values[1], Extent::kAnywhere, ReplaceMatches)});
  return call.Apply({Scalar([from = *from](Scratch& scratch, Text text, Text /*pattern*/, Text to) {
    return ReplaceLiteral(text, from, to, scratch.arena);
  })});
}

/// Calls the overload that `make` gives for the extent that DEFINE chose.
Named ApplyWithExtent(const Invocation& call, bool whole_by_default, const std::function<Overload(Extent)>& make) {
  const bool whole = call.Choice(0, "true", "false", whole_by_default);
  const Overload overload = make(whole ? Extent::kWholeText : Extent::kAnywhere);
  const std::string name = std::string(call.name) + (whole == whole_by_default ? "" : "[" + call.settings[0] + "]");
  return {CallBest(name, {&overload, 1}, call.values())};
}

Named BindExtract(const Invocation& call) {
  call.RequireCount(3, 3);
  const auto extract = [](Searcher& searcher, Text text, int32_t group) {
    return searcher.Find(text) ? searcher.match().Group(static_cast<size_t>(group)) : std::nullopt;
  };
  return ApplyWithExtent(call, false,
                         [&](Extent extent) { return Searching<int32_t>(call.arguments[1].value, extent, extract); });
}

std::optional<Value> AllGroups(Searcher& searcher, Text text) {
  if (!searcher.Find(text)) return std::nullopt;
  const std::span<Value> groups = searcher.scratch().arena.Allocate<Value>(searcher.match().regex().groups());
  for (size_t i = 0; i < groups.size(); ++i) {
    const std::optional<Text> group = searcher.match().Group(i + 1);
    groups[i] = group ? Value(*group) : Value();
  }
  return Value::Tuple(groups);
}

Named BindExtractAll(const Invocation& call) {
  call.RequireCount(2, 2);
  return ApplyWithExtent(call, true, [&](Extent extent) {
    Overload overload = Searching(call.arguments[1].value, extent, AllGroups);
    overload.result = Kind::kTuple;
    return overload;
  });
}

Named BindSearch(const Invocation& call) {
  call.RequireCount(2, 2);
  const auto kernel = [shared = Searcher(call.arguments[1].value, Extent::kAnywhere)](const Chunk& arguments,
                                                                                      Scratch& scratch) {
    Searcher searcher = shared;
    return MapToBags<Text, Text, Text>(arguments, scratch.arena, [&](BagItems<Text>& found, Text text, Text pattern) {
      if (!searcher.Use(pattern, scratch)) return false;
      const size_t before = found.size();
      const size_t group = std::min<size_t>(searcher.match().regex().groups(), 1);
      for (size_t from = 0; searcher.Find(text, from); from = searcher.match().Resume()) {
        found.push_back(searcher.match().Group(group));
      }
      return found.size() > before && !searcher.match().gave_up();
    });
  };
  return call.Apply({{{Kind::kChararray, Kind::kChararray}, BagOf(Kind::kChararray, "match"), kernel}});
}

}  // namespace

Expr Matches(Expr text, Expr pattern) {
  const Overload overload = Searching(pattern, Extent::kWholeText, [](Searcher& searcher, Text subject) {
    const bool found = searcher.Find(subject);
    return searcher.match().gave_up() ? std::nullopt : std::optional(found);
  });
  return CallBest("MATCHES", {&overload, 1}, {std::move(text), std::move(pattern)});
}

void RegisterPatternFunctions(FunctionRegistry& registry) {
  registry.BeginFamily("Regular expressions");
  registry.Add({"REPLACE", "text, pattern, replacement",
                "The text with every match replaced. In the replacement, `$1` stands for the first group.",
                R"(REPLACE('2021-03', '(\\d+)-(\\d+)', '$2/$1'))", "03/2021"},
               BindReplace);
  registry.Add({"REGEX_EXTRACT", "text, pattern, group",
                "A group of the first match, 0 for all of it. Null if there is no match. After `DEFINE f "
                "REGEX_EXTRACT('true')`, `f` must match the whole text.",
                R"(REGEX_EXTRACT('port 8080', '(\\d+)', 1))", "8080"},
               BindExtract);
  registry.Add({"REGEX_EXTRACT_ALL", "text, pattern",
                "A tuple of the groups if the pattern matches the whole text, else null. After `DEFINE f "
                "REGEX_EXTRACT_ALL('false')`, `f` takes the first match anywhere.",
                R"(REGEX_EXTRACT_ALL('db:5432', '(\\w+):(\\d+)'))", "(db,5432)"},
               BindExtractAll);
  registry.Add({"REGEX_SEARCH", "text, pattern",
                "A bag with the first group of each match, or all of the match if the pattern has no group. Null if "
                "there is no match.",
                R"(REGEX_SEARCH('#pig and #latin', '#(\\w+)'))", "{(pig),(latin)}"},
               BindSearch);
}

}  // namespace trough
