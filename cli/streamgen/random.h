#pragma once

#include <cstdint>
#include <vector>

#include <boost/random/seed_seq.hpp>
#include <boost/random/taus88.hpp>

namespace trough {

/// Seeded choices that are the same on every platform, which those of the standard distributions are not.
class Random {
 public:
  explicit Random(uint64_t seed) {
    boost::random::seed_seq halves{static_cast<uint32_t>(seed), static_cast<uint32_t>(seed >> 32)};
    bits_.seed(halves);
  }

  /// One of 0 to `bound` - 1. `bound` is far below 2^32.
  size_t Below(size_t bound) { return (uint64_t{bits_()} * bound) >> 32; }

  bool Percent(size_t chance) { return Below(100) < chance; }

 private:
  boost::random::taus88 bits_;
};

/// Ranks drawn by Zipf's law: rank r, from 0, comes 1 / (r + 1) times as often as the first. A draw is one look-up.
class Zipf {
 public:
  explicit Zipf(uint32_t ranks) {
    // A lottery in which the last rank holds a few tickets, so that rounding bends the tail only a little.
    constexpr uint32_t kFewestTickets = 8;
    for (uint32_t rank = 0; rank < ranks; ++rank)
      tickets_.insert(tickets_.end(), kFewestTickets * ranks / (rank + 1), rank);
  }

  size_t Draw(Random& random) const { return tickets_[random.Below(tickets_.size())]; }

 private:
  std::vector<uint32_t> tickets_;
};

}  // namespace trough
