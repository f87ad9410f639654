#include "connectors/transports/capture/reassembler.h"

#include <algorithm>

namespace trough {

void Reassembler::Partial::Add(const IpPacket& packet) {
  const size_t begin = packet.fragment->offset;
  const size_t end = begin + packet.body_size;
  std::string& body = outcome.body;
  const bool fits = packet.fragment->last ? size.value_or(end) == end && body.size() <= end
                                          : end % kUnit == 0 && end <= size.value_or(end);
  if (!fits || end > kLargestBody) {
    outcome.fault = PacketFault::kMalformed;
    return;
  }
  if (packet.fragment->last) size = end;
  if (packet.fault != PacketFault::kNone) {
    outcome.fault = packet.fault;
    captured = std::min(captured, begin + packet.body.size());
  }

  body.resize(std::max(body.size(), end));
  for (size_t offset = begin; offset < end; offset += kUnit) {
    const std::string_view unit = packet.body.substr(std::min(offset - begin, packet.body.size()), kUnit);
    // A fragment may be captured twice, but two that disagree leave no way to tell what was sent.
    if (!arrived[offset / kUnit]) {
      unit.copy(&body[offset], kUnit);
    } else if (outcome.fault == PacketFault::kNone && body.compare(offset, unit.size(), unit) != 0) {
      outcome.fault = PacketFault::kMalformed;
    }
    arrived.set(offset / kUnit);
  }
}

void Reassembler::Add(const IpPacket& packet, const PacketPlace& place) {
  while (!waiting_.empty() && place.micros - waiting_.front().first_micros > kPatienceMicros) Release(waiting_.begin());

  const auto [entry, first] = by_key_.try_emplace(Key(packet.sender, packet.receiver, packet.fragment->datagram_id));
  if (first) {
    if (waiting_.size() == kMostWaiting) Release(waiting_.begin());
    entry->second =
        waiting_.insert(waiting_.end(), {entry->first, place.micros, {.sender = std::string(packet.sender)}});
  }
  Partial& partial = *entry->second;
  partial.outcome.place = place;
  partial.Add(packet);
  if (partial.complete()) Release(entry->second);
}

void Reassembler::GiveUp() {
  while (!waiting_.empty()) Release(waiting_.begin());
}

std::optional<Reassembler::Outcome> Reassembler::Take() {
  if (outcomes_.empty()) return std::nullopt;
  Outcome outcome = std::move(outcomes_.front());
  outcomes_.pop_front();
  return outcome;
}

void Reassembler::Release(std::list<Partial>::iterator partial) {
  Outcome& outcome = partial->outcome;
  if (outcome.fault == PacketFault::kNone && !partial->complete()) outcome.fault = PacketFault::kIncomplete;
  if (outcome.fault != PacketFault::kNone) {
    size_t hole = 0;
    while (hole < outcome.body.size() && partial->arrived[hole / kUnit]) hole += kUnit;
    outcome.body.resize(std::min({hole, partial->captured, outcome.body.size()}));
  }
  outcomes_.push_back(std::move(outcome));
  by_key_.erase(partial->key);
  waiting_.erase(partial);
}

}  // namespace trough
