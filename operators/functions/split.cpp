#include "operators/functions/function.h"
#include "operators/functions/map_to_bags.h"
#include "operators/functions/searcher.h"

namespace trough {
namespace {

using Text = std::string_view;

/// Java's String.split. A kernel works with a copy of it for each chunk.
class Splitter {
 public:
  explicit Splitter(const Expr& pattern) : literal_(AsLiteral(ConstantText(pattern))) {
    if (!literal_) searcher_.emplace(pattern, Regex::Extent::kAnywhere);
  }

  /// Appends the pieces. False if the pattern is wrong or takes too many steps.
  bool Split(Text text, Text pattern, int32_t limit, BagItems<Text>& pieces, Scratch& scratch) {
    if (searcher_ && !searcher_->Use(pattern, scratch)) return false;
    const size_t first = pieces.size();
    const size_t most_cuts = limit > 0 ? static_cast<size_t>(limit) - 1 : SIZE_MAX;
    size_t taken = 0;
    for (Cut cut; pieces.size() - first < most_cuts && FindNext(text, cut);) {
      if (cut.end == 0) continue;  // An empty match at the start cuts nothing off.
      pieces.emplace_back(text.substr(taken, cut.begin - taken));
      taken = cut.end;
    }
    pieces.emplace_back(text.substr(taken));
    while (limit == 0 && taken > 0 && pieces.size() > first && pieces.back() == Text()) pieces.pop_back();
    return most_cuts == 0 || !searcher_ || !searcher_->match().gave_up();
  }

 private:
  struct Cut {
    size_t begin = 0;
    size_t end = 0;
    size_t resume = 0;
  };

  bool FindNext(Text text, Cut& cut) {
    if (literal_) {
      cut.begin = literal_->size() == 1 ? text.find(literal_->front(), cut.end) : text.find(*literal_, cut.end);
      cut.end = cut.begin + literal_->size();
      return cut.begin != Text::npos;
    }
    if (!searcher_->Find(text, cut.resume)) return false;
    cut = {searcher_->match().begin(), searcher_->match().end(), searcher_->match().Resume()};
    return true;
  }

  std::optional<std::string> literal_;
  std::optional<Searcher> searcher_;  // Only if the pattern is no literal.
};

Column SplitToBags(Splitter splitter, const Chunk& arguments, Scratch& scratch) {
  return MapToBags<Text, Text, Text, int32_t>(arguments, scratch.arena,
                                              [&](BagItems<Text>& pieces, Text text, Text pattern, int32_t limit) {
                                                return splitter.Split(text, pattern, limit, pieces, scratch);
                                              });
}

Column SplitToTuples(Splitter splitter, const Chunk& arguments, Scratch& scratch) {
  BagItems<Text> pieces;
  return MapRows<Value, Text, Text, int32_t>(arguments, scratch.arena, [&](Text text, Text pattern, int32_t limit) {
    pieces.clear();
    if (!splitter.Split(text, pattern, limit, pieces, scratch)) return Value();
    const std::span<Value> fields = scratch.arena.Allocate<Value>(pieces.size());
    for (size_t i = 0; i < fields.size(); ++i) fields[i] = Value(pieces[i].value_or(""));
    return Value::Tuple(fields);
  });
}

Function::Binder SplitBinder(Type result, Column (*split)(Splitter, const Chunk&, Scratch&)) {
  return [result = std::move(result), split](const Invocation& call) {
    call.RequireCount(1, 3);
    std::vector<Expr> values = call.values();
    if (values.size() < 2) values.push_back(Constant(Value(Text("\\s"))));
    if (values.size() < 3) values.push_back(Constant(Value(0)));
    const Overload overload{{Kind::kChararray, Kind::kChararray, Kind::kInt},
                            result,
                            [split, splitter = Splitter(values[1])](const Chunk& arguments, Scratch& scratch) {
                              return split(splitter, arguments, scratch);
                            }};
    return Named{CallBest(call.name, {&overload, 1}, std::move(values))};
  };
}

}  // namespace

void RegisterSplit(FunctionRegistry& registry) {
  registry.Add({"STRSPLIT", "text[, pattern[, limit]]",
                "A tuple of the pieces between matches, by default of one white-space character. A positive limit is "
                "the most pieces. Empty pieces at the end are dropped if the limit is 0 or missing.",
                "STRSPLIT('a:b:c', ':', 2)", "(a,b:c)"},
               SplitBinder(Kind::kTuple, SplitToTuples));
  registry.Add(
      {"STRSPLITTOBAG", "text[, pattern[, limit]]", "The same pieces as a bag.", "STRSPLITTOBAG('a b')", "{(a),(b)}"},
      SplitBinder(BagOf(Kind::kChararray), SplitToBags));
}

}  // namespace trough
