#include "connectors/formats/netflow/flow_columns.h"

#include <limits>

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "connectors/formats/netflow/elements.h"

namespace trough::netflow {
namespace {

/// A column from `reader_for(run)`, which looks at a run once and gives the function that reads each of its records.
template <typename T, typename ReaderFor>
Column Gather(const Flows& flows, ReaderFor reader_for) {
  ColumnWriter<T> writer(flows.size, flows.arena);
  for (const RunReader& run : flows.runs) {
    const auto read = reader_for(run);
    run.ForEach([&](Row row, const RecordView& record) { writer.Set(row, read(record)); });
  }
  return writer.Finish();
}

template <typename ReaderFor>
Column GatherAddresses(const Flows& flows, ReaderFor reader_for) {
  Column column = Gather<std::string_view>(flows, reader_for);
  column.kind = Kind::kAddress;
  return column;
}

std::optional<std::string_view> AsAddress(std::string_view bytes) {
  return IsAddress(bytes) ? std::optional(bytes) : std::nullopt;
}

Column Exporters(const Flows& flows, const Demand& /*demand*/) {
  return GatherAddresses(flows, [&](const RunReader& run) {
    const auto address = AsAddress(flows.arena.Copy(run.run().envelope.exporter.view()));
    return [address](const RecordView&) { return address; };
  });
}

Column Versions(const Flows& flows, const Demand& /*demand*/) {
  return Gather<int32_t>(flows, [](const RunReader& run) {
    return [version = int32_t{run.run().envelope.domain.version}](const RecordView&) { return version; };
  });
}

template <auto kBound>
Column Times(const Flows& flows, const Demand& /*demand*/) {
  return Gather<DateTime>(flows, [](const RunReader& run) {
    return [&sent = run.run().envelope.sent](const RecordView& record) {
      const std::optional<Millis> time = (record.*kBound)(sent);
      return time ? std::optional(DateTime{*time}) : std::nullopt;
    };
  });
}

/// A template for both families leaves the address that does not apply at zero.
template <Role kVersion4, Role kVersion6>
Column Addresses(const Flows& flows, const Demand& /*demand*/) {
  return GatherAddresses(flows, [](const RunReader& run) {
    const TemplateField* first = run.layout().Find(kVersion4);
    const TemplateField* second = run.layout().Find(kVersion6);
    if (first == nullptr) std::swap(first, second);
    return [first, second](const RecordView& record) -> std::optional<std::string_view> {
      if (first == nullptr) return std::nullopt;
      const bool use_second = second != nullptr && IsAllZero(record.Bytes(*first)) && !IsAllZero(record.Bytes(*second));
      return AsAddress(record.Bytes(use_second ? *second : *first));
    };
  });
}

template <typename T, Role kRole>
Column Numbers(const Flows& flows, const Demand& /*demand*/) {
  return Gather<T>(flows, [](const RunReader& run) {
    return [field = run.layout().Find(kRole)](const RecordView& record) -> std::optional<T> {
      const std::optional<int64_t> number = field == nullptr ? std::nullopt : ReadNumber(record.Bytes(*field));
      if (!number || *number > std::numeric_limits<T>::max()) return std::nullopt;
      return static_cast<T>(*number);
    };
  });
}

/// A firewall sends one record for a connection, with a counter for each direction in place of the usual one.
template <Role kUsual, Role kInitiator, Role kResponder>
Column Counters(const Flows& flows, const Demand& /*demand*/) {
  return Gather<int64_t>(flows, [](const RunReader& run) {
    return [field = run.layout().Find(kUsual)](const RecordView& record) -> std::optional<int64_t> {
      if (field != nullptr) return ReadNumber(record.Bytes(*field));
      const std::optional<int64_t> forth = record.Number(kInitiator);
      const std::optional<int64_t> back = record.Number(kResponder);
      if (!forth || !back) return forth ? forth : back;
      return *forth <= INT64_MAX - *back ? std::optional(*forth + *back) : std::nullopt;
    };
  });
}

Column SamplingRates(const Flows& flows, const Demand& /*demand*/) {
  return Gather<int64_t>(flows, [](const RunReader& reader) {
    return [&run = reader.run()](const RecordView& record) -> std::optional<int64_t> {
      if (run.header_rate != 0) return run.header_rate;
      if (const std::optional<int64_t> own = record.SamplingRate()) return own;
      return run.sampling ? run.sampling->RateOf(record) : std::nullopt;
    };
  });
}

struct Entry {
  const TemplateField* field;
  std::string_view key;
  Encoding encoding;
};

/// The template's fields that are read. Of a repeated element the first counts, as it does for a column.
std::span<const Entry> SelectEntries(const Template& layout, const Demand& demand, Arena& arena) {
  std::vector<Entry> entries;
  boost::unordered_flat_set<std::string> seen;
  for (const TemplateField& field : layout.fields()) {
    const std::string key = KeyOf(field);
    const bool read =
        demand.whole() || std::ranges::find(demand.keys(), key, &Demand::Key::name) != demand.keys().end();
    if (read && EncodingOf(field) != Encoding::kFiller && seen.insert(key).second) {
      entries.push_back({&field, arena.Copy(key), EncodingOf(field)});
    }
  }
  return arena.CopyOf<Entry>(entries);
}

Column Maps(const Flows& flows, const Demand& demand) {
  Arena& arena = flows.arena;
  boost::unordered_flat_map<const Template*, std::span<const Entry>> selected;
  return Gather<Value>(flows, [&](const RunReader& run) {
    const auto [place, added] = selected.try_emplace(&run.layout());
    if (added) place->second = SelectEntries(run.layout(), demand, arena);
    return [&arena, entries = place->second](const RecordView& record) {
      const std::span<Value> items = arena.Allocate<Value>(2 * entries.size());
      for (size_t i = 0; i < entries.size(); ++i) {
        items[2 * i] = Value(entries[i].key);
        items[2 * i + 1] = ReadValue(record.Bytes(*entries[i].field), entries[i].encoding, arena);
      }
      return Value::Map(items);
    };
  });
}

}  // namespace

std::span<const FlowColumn> FlowColumns() {
  using enum Role;
  static const std::vector<FlowColumn> kColumns = {
      {{"exporter", Kind::kAddress}, Exporters},
      {{"version", Kind::kInt}, Versions},
      {{"start_time", Kind::kDateTime}, Times<&RecordView::Start>},
      {{"end_time", Kind::kDateTime}, Times<&RecordView::End>},
      {{"src_addr", Kind::kAddress}, Addresses<kSource4, kSource6>},
      {{"dst_addr", Kind::kAddress}, Addresses<kDestination4, kDestination6>},
      {{"src_port", Kind::kInt}, Numbers<int32_t, kSourcePort>},
      {{"dst_port", Kind::kInt}, Numbers<int32_t, kDestinationPort>},
      {{"protocol", Kind::kInt}, Numbers<int32_t, kProtocol>},
      {{"packets", Kind::kLong}, Counters<kPackets, kInitiatorPackets, kResponderPackets>},
      {{"bytes", Kind::kLong}, Counters<kBytes, kInitiatorBytes, kResponderBytes>},
      {{"sampling_rate", Kind::kLong}, SamplingRates},
      {{"tcp_flags", Kind::kInt}, Numbers<int32_t, kTcpFlags>},
      {{"tos", Kind::kInt}, Numbers<int32_t, kTos>},
      {{"in_if", Kind::kLong}, Numbers<int64_t, kInInterface>},
      {{"out_if", Kind::kLong}, Numbers<int64_t, kOutInterface>},
      {{"src_as", Kind::kLong}, Numbers<int64_t, kSourceAs>},
      {{"dst_as", Kind::kLong}, Numbers<int64_t, kDestinationAs>},
      {{"next_hop", Kind::kAddress}, Addresses<kNextHop4, kNextHop6>},
      {{"fields", WithJsonValues(Kind::kMap)}, Maps},
  };
  return kColumns;
}

}  // namespace trough::netflow
