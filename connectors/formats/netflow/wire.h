#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <boost/endian/conversion.hpp>

#include "engine/base/clock.h"

namespace trough::netflow {

inline constexpr uint16_t kV5 = 5;
inline constexpr uint16_t kV9 = 9;
inline constexpr uint16_t kIpfix = 10;

inline constexpr size_t kV5HeaderSize = 24;
inline constexpr size_t kV5RecordSize = 48;
inline constexpr size_t kV9HeaderSize = 20;
inline constexpr size_t kIpfixHeaderSize = 16;
inline constexpr size_t kSetHeaderSize = 4;

/// Sets below this id hold templates or are reserved. A data set has the id of its template.
inline constexpr uint16_t kFirstDataSet = 256;

/// The id of the sets that hold templates. Options templates have the next one.
constexpr uint16_t TemplateSetId(uint16_t version) { return version == kIpfix ? 2 : 0; }

/// The big-endian number at `offset`, which the caller knows to lie within `bytes`.
template <typename Number>
Number Read(std::string_view bytes, size_t offset = 0) {
  const auto* start = reinterpret_cast<const unsigned char*>(bytes.data() + offset);
  return boost::endian::endian_load<Number, sizeof(Number), boost::endian::order::big>(start);
}

/// An unsigned number as wide as its template says. Nothing if it is empty or does not fit a long.
inline std::optional<int64_t> ReadNumber(std::string_view bytes) {
  if (bytes.size() == sizeof(uint32_t)) return Read<uint32_t>(bytes);
  if (bytes.size() == sizeof(uint16_t)) return Read<uint16_t>(bytes);
  if (bytes.empty() || bytes.size() > sizeof(uint64_t)) return std::nullopt;
  uint64_t number = 0;
  for (const char byte : bytes) number = number << 8 | static_cast<uint8_t>(byte);
  return number <= INT64_MAX ? std::optional(static_cast<int64_t>(number)) : std::nullopt;
}

inline bool IsAllZero(std::string_view bytes) { return bytes.find_first_not_of('\0') == std::string_view::npos; }

inline bool IsAddress(std::string_view bytes) { return bytes.size() == 4 || bytes.size() == 16; }

/// When a message was sent, by the clocks of its exporter.
struct ExportTime {
  Millis millis = 0;
  std::optional<uint32_t> uptime;  // In milliseconds, wrapping. IPFIX has none until it tells its boot time.

  /// The same instant, for an exporter that started at `boot`.
  ExportTime BootedAt(Millis boot) const { return {millis, static_cast<uint32_t>(millis - boot)}; }
};

}  // namespace trough::netflow
