#pragma once

#include <bitset>
#include <deque>
#include <list>
#include <map>
#include <string>
#include <tuple>

#include "connectors/transports/capture/packet.h"

namespace trough {

/// Where a packet stands in its capture.
struct PacketPlace {
  uint64_t number = 0;  // From 1.
  int64_t micros = 0;   // Since 1970.
};

/// Puts fragmented datagrams together again. Each datagram comes out exactly once, whole or with its fault.
class Reassembler {
 public:
  /// With datagrams of at most 64 KiB, this bounds the memory.
  static constexpr size_t kMostWaiting = 1024;
  /// As in Linux. A sender soon uses an id again, and the fragments of two datagrams must not be joined.
  static constexpr int64_t kPatienceMicros = 30'000'000;

  struct Outcome {
    PacketFault fault = PacketFault::kNone;
    PacketPlace place;  // Of the fragment that came last.
    std::string sender;
    std::string body;  // If there is a fault, only the part before the first hole.
  };

  void Add(const IpPacket& packet, const PacketPlace& place);

  /// Ends the wait for all missing fragments.
  void GiveUp();

  /// The next datagram that is no longer waited for.
  std::optional<Outcome> Take();

 private:
  static constexpr size_t kLargestBody = 65'535;
  static constexpr size_t kUnit = 8;  // Fragments start at multiples of this.

  using Key = std::tuple<std::string, std::string, uint32_t>;  // Sender, receiver and id.

  struct Partial {
    void Add(const IpPacket& packet);
    bool complete() const { return size && arrived.count() == (*size + kUnit - 1) / kUnit; }

    Key key;
    int64_t first_micros = 0;
    Outcome outcome;
    std::optional<size_t> size;      // Known from the last fragment.
    size_t captured = kLargestBody;  // Where the first byte lies that the capture has cut off.
    std::bitset<(kLargestBody + 1) / kUnit> arrived;
  };

  void Release(std::list<Partial>::iterator partial);

  std::list<Partial> waiting_;  // The oldest first.
  std::map<Key, std::list<Partial>::iterator> by_key_;
  std::deque<Outcome> outcomes_;
};

}  // namespace trough
