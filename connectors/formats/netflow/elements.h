#pragma once

#include <string>

#include "connectors/formats/netflow/template.h"
#include "engine/data/value.h"

namespace trough::netflow {

/// How an information element's bytes are read.
enum class Encoding : uint8_t {
  kNumber,
  kAddress,
  kMac,
  kText,
  kOctets,
  kSeconds,  // Since the Unix epoch, as is the next.
  kMillis,
  kNtp,
  kUptime,     // Milliseconds since the exporter started, modulo 2^32.
  kMicrosAgo,  // Before the message was sent.
  kFiller,
};

/// For one of IANA's elements. Those that have no name here are numbers.
Encoding EncodingOf(uint16_t element);
Encoding EncodingOf(const TemplateField& field);

/// The field's key in the map `fields`: IANA's name for it, or "NUMBER", or "ENTERPRISE.NUMBER".
std::string KeyOf(const TemplateField& field);

/// Nothing unless the bytes are an absolute time before the year 10000.
std::optional<Millis> ReadInstant(std::string_view bytes, Encoding encoding);

/// The bytes as a script sees them in `fields`: in hexadecimal if they do not fit their encoding.
Value ReadValue(std::string_view bytes, Encoding encoding, Arena& arena);

}  // namespace trough::netflow
