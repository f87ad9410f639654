// The rule that defines everything: the result at a tick is what a plain computation gives over the window's rows.

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "engine/text/number.h"
#include "rig.h"

namespace trough {
namespace {

constexpr Millis kBatchMillis = 1000;

struct Event {
  Millis time;  // Since Rig::kStart.
  std::string key;
  std::optional<int64_t> whole;
  std::optional<double> real;

  std::string Line() const;
};

using Batches = std::map<int64_t, std::vector<Event>>;

template <typename T>
std::string Text(const std::optional<T>& number) {
  std::string text;
  if (number) AppendNumber(*number, text);
  return text;
}

std::string Event::Line() const {
  return fmt::format("{}\t{}\t{}\t{}\n", Rig::kStart + time, key, Text(whole), Text(real));
}

enum class Rule : uint8_t { kArrival, kCount, kBytes, kShuffledFile, kPipedEventTime };

class Scenario {
 public:
  explicit Scenario(uint64_t seed)
      : random_(seed), rule_(static_cast<Rule>(seed % 5)), window_(Between(1, 8)), limit_(Between(1, 400)) {
    const int64_t keys = std::array{3, 40, 1'000'000}[Between(0, 2)];
    const int64_t burst = keys > 40 ? 600 : 40;  // Enough new keys that old ones get freed.
    Millis time = 0;
    for (int64_t bursts = Between(1, 30); bursts > 0; --bursts) {
      time += Between(0, 3) == 0 ? Between(0, 12 * kBatchMillis) : 0;  // Empty batches, at times more than a window.
      for (int64_t left = Between(1, burst); left > 0; --left)
        events_.push_back(RandomEvent(time += Between(0, 1000 / burst * 3), keys));
    }
  }

  /// The rows of each output at each tick, from Trough.
  std::map<std::string, std::vector<Lines>> Run(size_t threads, bool optimize) {
    Rig rig(Script(), threads, optimize);
    std::vector<Event> events = events_;
    if (rule_ == Rule::kShuffledFile) std::ranges::shuffle(events, random_);
    std::string block;
    for (size_t i = 0; i < events.size(); ++i) {
      const bool new_batch = i > 0 && events[i].time / kBatchMillis != events[i - 1].time / kBatchMillis;
      if (Between(0, 20) == 0 || (rule_ == Rule::kArrival && new_batch)) rig.Feed(std::exchange(block, ""));
      if (rule_ == Rule::kArrival && block.empty() && (i == 0 || new_batch)) rig.PassTo(events[i].time);
      if (rule_ == Rule::kPipedEventTime && i == 0) rig.PassTo(events.back().time);
      block += events[i].Line();
    }
    rig.Feed(block);
    rig.End();
    return {{"stats", rig.rows("stats")},
            {"top", rig.rows("top")},
            {"keys", rig.rows("keys")},
            {"peaks", rig.rows("peaks")}};
  }

  /// The same from a plain recomputation.
  std::map<std::string, std::vector<Lines>> Expected() const {
    const Batches batches = Cut();
    std::map<std::string, std::vector<Lines>> expected;
    bool quiet = false;
    for (int64_t batch = rule_ == Rule::kArrival ? 0 : batches.begin()->first; batch <= batches.rbegin()->first;
         ++batch) {
      std::vector<Event> window;
      for (auto pane = batches.upper_bound(batch - window_); pane != batches.upper_bound(batch); ++pane) {
        window.insert(window.end(), pane->second.begin(), pane->second.end());
      }
      if (std::exchange(quiet, window.empty()) && window.empty()) continue;
      for (auto& [name, rows] : Recompute(window)) expected[name].push_back(std::move(rows));
    }
    return expected;
  }

  std::string Script() const {
    const std::array<std::string, 5> loads = {
        R"('live:in' USING HStream())", fmt::format(R"('rest:in' USING HStream('\t', '{{"batchCount":{}}}'))", limit_),
        fmt::format(R"('pipe:in' USING HStream('\t', '{}:0'))", limit_ * 30),
        R"('rest:in' USING HStream('\t', '{"batchMsec":1000,"timeField":"t"}'))",
        R"('pipe:in' USING HStream('\t', '{"batchMsec":1000,"timeField":"t"}'))"};
    return fmt::format(R"(
      e = LOAD {0} AS (t:long, k:chararray, n:long, x:double);
      g = GROUP e BY k WINDOW {1};
      s = FOREACH g GENERATE group, COUNT(e.n), SUM(e.n), AVG(e.n), MIN(e.n), MAX(e.n), SUM(e.x), MIN(e.x), MAX(e.x);
      STORE (ORDER s BY $0) INTO 'seen:stats';
      c = FOREACH g GENERATE group AS k, COUNT_STAR(e) AS c;
      STORE (LIMIT (ORDER c BY c DESC) 3) INTO 'seen:top';
      STORE (ORDER (DISTINCT (FOREACH e GENERATE k, 1) WINDOW {1}) BY k) INTO 'seen:keys';
      STORE (LIMIT (ORDER (FOREACH e GENERATE n, t) BY n DESC, t WINDOW {1}) 4) INTO 'seen:peaks';)",
                       loads[static_cast<size_t>(rule_)], window_);
  }

 private:
  int64_t Between(int64_t least, int64_t most) { return std::uniform_int_distribution(least, most)(random_); }

  /// The reals are exact in any order of addition, but for those that are there to leave a trace if they can.
  Event RandomEvent(Millis time, int64_t keys) {
    Event event{time};
    const int64_t key = Between(0, keys);
    if (key != 0) event.key = fmt::format("{}{}", key % 3 == 0 ? "a key too long for its slot " : "k", key);
    if (Between(0, 9) != 0) event.whole = Between(-1000, 1000);
    if (Between(0, 9) != 0) event.real = static_cast<double>(Between(-400, 400)) / 4;
    if (Between(0, 150) == 0) event.real = Between(0, 1) == 0 ? 1e16 : NAN;
    return event;
  }

  Batches Cut() const {
    Batches batches;
    int64_t batch = 0;
    int64_t filled = 0;
    for (const Event& event : events_) {
      if (rule_ != Rule::kCount && rule_ != Rule::kBytes) batch = event.time / kBatchMillis;
      batches[batch].push_back(event);
      filled += rule_ == Rule::kBytes ? std::ssize(event.Line()) : 1;
      if (filled < (rule_ == Rule::kBytes ? limit_ * 30 : limit_)) continue;
      ++batch;
      filled = 0;
    }
    return batches;
  }

  static std::string Statistics(const std::string& key, const std::vector<Event>& events) {
    std::multiset<int64_t> wholes;
    std::vector<double> reals;
    for (const Event& event : events) {
      if (event.whole) wholes.insert(*event.whole);
      if (event.real) reals.push_back(*event.real);
    }
    std::string line = fmt::format("{}\t{}\t", key, wholes.size());
    const int64_t sum = std::accumulate(wholes.begin(), wholes.end(), int64_t{0});
    const std::optional mean = static_cast<double>(sum) / static_cast<double>(wholes.size());
    line +=
        wholes.empty() ? "\t\t\t" : fmt::format("{}\t{}\t{}\t{}", sum, Text(mean), *wholes.begin(), *wholes.rbegin());
    if (reals.empty()) return line + "\t\t\t";
    if (std::ranges::any_of(reals, [](double real) { return std::isnan(real); })) return line + "\tNaN\tNaN\tNaN";
    const auto [least, most] = std::ranges::minmax(reals);
    return fmt::format("{}\t{}\t{}\t{}", line, Text(std::optional(std::accumulate(reals.begin(), reals.end(), 0.0))),
                       Text(std::optional(least)), Text(std::optional(most)));
  }

  static std::map<std::string, Lines> Recompute(std::vector<Event> window) {
    std::map<std::string, std::vector<Event>> groups;
    for (const Event& event : window) groups[event.key].push_back(event);
    std::map<std::string, Lines> rows = {{"stats", {}}, {"top", {}}, {"keys", {}}, {"peaks", {}}};
    std::set<std::pair<int64_t, std::string>> by_count;
    for (const auto& [key, events] : groups) {
      rows["stats"].push_back(Statistics(key, events));
      rows["keys"].push_back(key + "\t1");
      by_count.emplace(-std::ssize(events), key);
    }
    for (const auto& [count, key] : by_count) {
      if (rows["top"].size() < 3) rows["top"].push_back(fmt::format("{}\t{}", key, -count));
    }
    std::ranges::stable_sort(window, std::greater<>(), &Event::whole);
    for (size_t i = 0; i < std::min<size_t>(4, window.size()); ++i) {
      rows["peaks"].push_back(fmt::format("{}\t{}", Text(window[i].whole), Rig::kStart + window[i].time));
    }
    return rows;
  }

  std::mt19937_64 random_;
  Rule rule_;
  int64_t window_;
  int64_t limit_;
  std::vector<Event> events_;
};

/// While 1e16 is in a sum, its last digits depend on the order of addition. Once it has left, the sum must be exact.
Lines WithHugeSumsRounded(Lines rows) {
  for (std::string& row : rows) {
    const size_t exponent = row.find('E');
    if (exponent == std::string::npos) continue;
    const size_t begin = row.rfind('\t', exponent) + 1;
    const size_t size = row.find('\t', exponent) - begin;
    row.replace(begin, size, fmt::format("{:.9e}", std::stod(row.substr(begin, size))));
  }
  return rows;
}

class WindowProperty : public testing::TestWithParam<uint64_t> {};

TEST_P(WindowProperty, EachTickEqualsARecomputation) {
  constexpr uint64_t kSeedsEach = 25;
  for (uint64_t seed = GetParam() * kSeedsEach; seed < (GetParam() + 1) * kSeedsEach; ++seed) {
    Scenario scenario(seed);
    const auto expected = scenario.Expected();
    for (const auto& [threads, optimize] : {std::pair<size_t, bool>{1, true}, {2 + seed % 3, true}, {3, false}}) {
      SCOPED_TRACE(fmt::format("seed {}, {} threads, optimize {}:{}", seed, threads, optimize, scenario.Script()));
      for (const auto& [name, ticks] : scenario.Run(threads, optimize)) {
        ASSERT_EQ(ticks.size(), expected.at(name).size()) << name;
        for (size_t i = 0; i < ticks.size(); ++i) {
          ASSERT_EQ(WithHugeSumsRounded(ticks[i]), WithHugeSumsRounded(expected.at(name)[i])) << name << ", tick " << i;
        }
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, WindowProperty, testing::Range<uint64_t>(0, 4));

}  // namespace
}  // namespace trough
