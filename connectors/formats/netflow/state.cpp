#include "connectors/formats/netflow/state.h"

#include <algorithm>

namespace trough::netflow {
namespace {

/// About what an entry costs in a map, with the small parts that it owns.
constexpr size_t kEntryWeight = 256;

/// Erases the eighth of a full map that has been idle longest, so that the search is paid for by many additions.
template <typename Map, typename Callback>
void MakeRoom(Map& map, size_t limit, Callback before_erasing) {
  if (map.size() < limit) return;
  std::vector<typename Map::iterator> entries;
  entries.reserve(map.size());
  for (auto entry = map.begin(); entry != map.end(); ++entry) entries.push_back(entry);
  const size_t count = limit / 8;
  std::ranges::nth_element(entries, entries.begin() + count, {}, [](auto entry) { return entry->second.used; });
  for (const auto entry : std::span(entries).first(count)) {
    before_erasing(entry->second);
    map.erase(entry);
  }
}

size_t WeightOf(const Exporter& exporter) {
  size_t weight = kEntryWeight * (1 + exporter.domains.size() + exporter.templates.size());
  for (const auto& [id, domain] : exporter.domains) weight += domain.sampling ? domain.sampling->weight() : 0;
  for (const auto& [id, known] : exporter.templates) weight += known.layout->weight();
  return weight;
}

/// Forgets the largest exporters until the rest fit well within the limit, which spares those that behave.
void Shrink(State& state) {
  std::vector<std::pair<size_t, Address>> weights;
  state.weight = 0;
  for (const auto& [address, exporter] : state.exporters) {
    state.weight += weights.emplace_back(WeightOf(exporter), address).first;
  }
  std::ranges::sort(weights);
  for (; state.weight > kMostStateBytes / 4 * 3; weights.pop_back()) {
    state.weight -= weights.back().first;
    state.templates_forgotten += state.exporters.extract(weights.back().second).mapped().templates.size();
  }
}

WaitingSet Remove(WaitingRoom& room, uint64_t ticket) {
  WaitingSet set = std::move(room.sets.extract(ticket).mapped());
  room.tickets.erase({set.envelope.exporter, set.envelope.domain, set.template_id(), ticket});
  room.weight -= kEntryWeight + set.bytes.size();
  return set;
}

}  // namespace

void WaitingRoom::Add(WaitingSet set) {
  weight += kEntryWeight + set.bytes.size();
  tickets.emplace(set.envelope.exporter, set.envelope.domain, set.template_id(), next_ticket);
  sets.emplace(next_ticket++, std::move(set));
}

WaitingSet WaitingRoom::TakeOldest() { return Remove(*this, sets.begin()->first); }

std::optional<WaitingSet> WaitingRoom::Take(const Envelope& envelope, uint16_t template_id) {
  const auto found = tickets.lower_bound({envelope.exporter, envelope.domain, template_id, 0});
  if (found == tickets.end()) return std::nullopt;
  const auto [exporter, domain, id, ticket] = *found;
  if (exporter != envelope.exporter || domain != envelope.domain || id != template_id) return std::nullopt;
  return Remove(*this, ticket);
}

Exporter& State::Hear(const Address& address) {
  if (weight > kMostStateBytes) Shrink(*this);
  auto found = exporters.find(address);
  if (found == exporters.end()) {
    MakeRoom(exporters, kMostExporters, [this](const Exporter& idle) { templates_forgotten += idle.templates.size(); });
    found = exporters.try_emplace(address).first;
    weight += kEntryWeight;
  }
  found->second.used = ++messages;
  return found->second;
}

Domain& State::DomainOf(Exporter& exporter, DomainId id) {
  auto found = exporter.domains.find(id);
  if (found == exporter.domains.end()) {
    MakeRoom(exporter.domains, kMostDomains, [](const Domain&) {});
    found = exporter.domains.try_emplace(id).first;
    weight += kEntryWeight;
  }
  found->second.used = messages;
  return found->second;
}

void State::Define(Exporter& exporter, DomainId domain, uint16_t id, std::shared_ptr<const Template> layout) {
  if (!exporter.templates.contains({domain, id})) {
    MakeRoom(exporter.templates, kMostTemplates, [this](const KnownTemplate&) { ++templates_forgotten; });
  }
  weight += kEntryWeight + layout->weight();
  exporter.templates[{domain, id}] = {std::move(layout), messages};
}

}  // namespace trough::netflow
