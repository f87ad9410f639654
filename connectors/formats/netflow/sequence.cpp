#include "connectors/formats/netflow/sequence.h"

#include <algorithm>
#include <utility>

namespace trough::netflow {
namespace {

constexpr size_t kGapsKept = 16;

/// A counter in its upper half that starts afresh seems to leap ahead through zero. A wrap leaps no further than this.
constexpr uint32_t kLongestWrap = 1 << 20;

void Remember(std::vector<Sequence::Gap>& gaps, Sequence::Gap gap) {
  if (gaps.size() == kGapsKept) gaps.erase(gaps.begin());
  gaps.push_back(gap);
}

/// Takes a late message out of the gap that it lies in, if there is one.
std::optional<Sequence::Loss> Fill(std::vector<Sequence::Gap>& gaps, uint32_t first, uint32_t count) {
  const auto found = std::ranges::find_if(gaps, [&](Sequence::Gap gap) { return first - gap.first < gap.size; });
  if (found == gaps.end()) return std::nullopt;
  Sequence::Loss loss;
  if (count == 0) return loss;
  const Sequence::Gap before{found->first, first - found->first};
  const uint32_t filled = std::min(count, found->size - before.size);
  const Sequence::Gap after{first + filled, found->size - before.size - filled};
  gaps.erase(found);
  loss = {-1, -int64_t{filled}};
  for (const Sequence::Gap& part : {before, after}) {
    if (part.size == 0) continue;
    Remember(gaps, part);
    ++loss.gaps;
  }
  return loss;
}

/// Two messages of different sizes, one right after the other, show how the exporter numbers them.
void LearnNumbering(Sequence& sequence, uint32_t number, std::optional<uint32_t> count) {
  using enum Sequence::Numbering;
  const uint32_t step = number - std::exchange(sequence.last_number, number);
  const std::optional<uint32_t> last_count = std::exchange(sequence.last_count, count);
  if (!count || !last_count || count == last_count) return;
  if (step == last_count && sequence.numbering != kFirst) {
    if (sequence.numbering == kAfterLast) sequence.expected.reset();
    sequence.numbering = kFirst;
  } else if (step == count && step != 0 && sequence.numbering == kUnknown) {
    sequence.expected.reset();
    sequence.numbering = kAfterLast;
  }
}

}  // namespace

Sequence::Loss Sequence::Observe(uint32_t number, std::optional<uint32_t> count) {
  LearnNumbering(*this, number, count);
  if (numbering == Numbering::kAfterLast && !count) expected.reset();
  const uint32_t first = numbering == Numbering::kAfterLast ? number - count.value_or(0) : number;
  const std::optional<uint32_t> next = count ? std::optional(first + *count) : std::nullopt;
  if (!expected || first == *expected) {
    expected = next;
    return {};
  }
  if (first == alternative) {  // The old position is kept, in case these were only repeats of earlier messages.
    alternative = std::exchange(expected, next);
    gaps.clear();
    return {};
  }
  const uint32_t ahead = first - *expected;
  if (ahead <= (first < *expected ? kLongestWrap : uint32_t{INT32_MAX})) {
    Remember(gaps, {*expected, ahead});
    expected = next;
    return {1, ahead};
  }
  if (const std::optional<Loss> loss = Fill(gaps, first, count.value_or(0))) return *loss;
  alternative = next;
  return {};
}

}  // namespace trough::netflow
