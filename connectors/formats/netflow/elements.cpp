#include "connectors/formats/netflow/elements.h"

#include <cctype>

#include "engine/text/address.h"

namespace trough::netflow {
namespace {

using enum Encoding;

/// Under this enterprise, IANA's elements describe the opposite direction of a flow (RFC 5103).
constexpr uint32_t kReverse = 29305;

struct Element {
  uint16_t number = 0;
  std::string_view name;
  Encoding encoding = kNumber;
};

constexpr auto kElements = std::to_array<Element>({
    {1, "octetDeltaCount"},
    {2, "packetDeltaCount"},
    {3, "deltaFlowCount"},
    {4, "protocolIdentifier"},
    {5, "ipClassOfService"},
    {6, "tcpControlBits"},
    {7, "sourceTransportPort"},
    {8, "sourceIPv4Address", kAddress},
    {9, "sourceIPv4PrefixLength"},
    {10, "ingressInterface"},
    {11, "destinationTransportPort"},
    {12, "destinationIPv4Address", kAddress},
    {13, "destinationIPv4PrefixLength"},
    {14, "egressInterface"},
    {15, "ipNextHopIPv4Address", kAddress},
    {16, "bgpSourceAsNumber"},
    {17, "bgpDestinationAsNumber"},
    {18, "bgpNextHopIPv4Address", kAddress},
    {21, "flowEndSysUpTime", kUptime},
    {22, "flowStartSysUpTime", kUptime},
    {23, "postOctetDeltaCount"},
    {24, "postPacketDeltaCount"},
    {25, "minimumIpTotalLength"},
    {26, "maximumIpTotalLength"},
    {27, "sourceIPv6Address", kAddress},
    {28, "destinationIPv6Address", kAddress},
    {29, "sourceIPv6PrefixLength"},
    {30, "destinationIPv6PrefixLength"},
    {31, "flowLabelIPv6"},
    {32, "icmpTypeCodeIPv4"},
    {33, "igmpType"},
    {34, "samplingInterval"},
    {35, "samplingAlgorithm"},
    {38, "engineType"},
    {39, "engineId"},
    {44, "sourceIPv4Prefix", kAddress},
    {45, "destinationIPv4Prefix", kAddress},
    {48, "samplerId"},
    {49, "samplerMode"},
    {50, "samplerRandomInterval"},
    {52, "minimumTTL"},
    {53, "maximumTTL"},
    {54, "fragmentIdentification"},
    {55, "postIpClassOfService"},
    {56, "sourceMacAddress", kMac},
    {57, "postDestinationMacAddress", kMac},
    {58, "vlanId"},
    {59, "postVlanId"},
    {60, "ipVersion"},
    {61, "flowDirection"},
    {62, "ipNextHopIPv6Address", kAddress},
    {63, "bgpNextHopIPv6Address", kAddress},
    {70, "mplsTopLabelStackSection", kOctets},
    {80, "destinationMacAddress", kMac},
    {81, "postSourceMacAddress", kMac},
    {82, "interfaceName", kText},
    {83, "interfaceDescription", kText},
    {85, "octetTotalCount"},
    {86, "packetTotalCount"},
    {89, "forwardingStatus"},
    {94, "applicationDescription", kText},
    {95, "applicationId", kOctets},
    {96, "applicationName", kText},
    {128, "bgpNextAdjacentAsNumber"},
    {129, "bgpPrevAdjacentAsNumber"},
    {130, "exporterIPv4Address", kAddress},
    {131, "exporterIPv6Address", kAddress},
    {136, "flowEndReason"},
    {138, "observationPointId"},
    {139, "icmpTypeCodeIPv6"},
    {148, "flowId"},
    {149, "observationDomainId"},
    {150, "flowStartSeconds", kSeconds},
    {151, "flowEndSeconds", kSeconds},
    {152, "flowStartMilliseconds", kMillis},
    {153, "flowEndMilliseconds", kMillis},
    {154, "flowStartMicroseconds", kNtp},
    {155, "flowEndMicroseconds", kNtp},
    {156, "flowStartNanoseconds", kNtp},
    {157, "flowEndNanoseconds", kNtp},
    {158, "flowStartDeltaMicroseconds", kMicrosAgo},
    {159, "flowEndDeltaMicroseconds", kMicrosAgo},
    {160, "systemInitTimeMilliseconds", kMillis},
    {161, "flowDurationMilliseconds"},
    {162, "flowDurationMicroseconds"},
    {176, "icmpTypeIPv4"},
    {177, "icmpCodeIPv4"},
    {178, "icmpTypeIPv6"},
    {179, "icmpCodeIPv6"},
    {180, "udpSourcePort"},
    {181, "udpDestinationPort"},
    {182, "tcpSourcePort"},
    {183, "tcpDestinationPort"},
    {184, "tcpSequenceNumber"},
    {192, "ipTTL"},
    {195, "ipDiffServCodePoint"},
    {210, "paddingOctets", kFiller},
    {225, "postNATSourceIPv4Address", kAddress},
    {226, "postNATDestinationIPv4Address", kAddress},
    {227, "postNAPTSourceTransportPort"},
    {228, "postNAPTDestinationTransportPort"},
    {230, "natEvent"},
    {231, "initiatorOctets"},
    {232, "responderOctets"},
    {233, "firewallEvent"},
    {234, "ingressVRFID"},
    {235, "egressVRFID"},
    {236, "VRFname", kText},
    {239, "biflowDirection"},
    {243, "dot1qVlanId"},
    {256, "ethernetType"},
    {281, "postNATSourceIPv6Address", kAddress},
    {282, "postNATDestinationIPv6Address", kAddress},
    {298, "initiatorPackets"},
    {299, "responderPackets"},
    {302, "selectorId"},
    {305, "samplingPacketInterval"},
    {306, "samplingPacketSpace"},
    {309, "samplingSize"},
    {310, "samplingPopulation"},
    {322, "observationTimeSeconds", kSeconds},
    {323, "observationTimeMilliseconds", kMillis},
    {324, "observationTimeMicroseconds", kNtp},
    {325, "observationTimeNanoseconds", kNtp},
    {351, "layer2SegmentId"},
    {352, "layer2OctetDeltaCount"},
    {371, "userName", kText},
});

constexpr auto kByNumber = [] {
  std::array<const Element*, kElements.back().number + 1> table{};
  for (const Element& element : kElements) table[element.number] = &element;
  return table;
}();

const Element* FindElement(const TemplateField& field) {
  const bool standard = field.enterprise == 0 || field.enterprise == kReverse;
  return standard && field.element < kByNumber.size() ? kByNumber[field.element] : nullptr;
}

Millis FromNtp(uint32_t seconds, uint32_t fraction) {
  constexpr int64_t kSecondsTo1970 = 2'208'988'800;
  constexpr uint64_t kHalf = uint64_t{1} << 31;
  const int64_t era = seconds < kHalf ? int64_t{1} << 32 : 0;  // The seconds wrap in 2036.
  // Rounded to microseconds first, since a binary fraction lies a little below the millisecond that it stands for.
  const auto micros = static_cast<int64_t>((uint64_t{fraction} * 1'000'000 + kHalf) >> 32);
  return (seconds + era - kSecondsTo1970) * 1000 + micros / 1000;
}

std::string_view Hexadecimal(std::string_view bytes, bool colons, Arena& arena) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  char* const start = arena.Allocate<char>(3 * bytes.size()).data();
  char* end = start;
  for (const char byte : bytes) {
    if (colons && end != start) *end++ = ':';
    *end++ = kDigits[static_cast<uint8_t>(byte) / 16];
    *end++ = kDigits[static_cast<uint8_t>(byte) % 16];
  }
  return {start, end};
}

}  // namespace

Encoding EncodingOf(uint16_t element) { return EncodingOf(TemplateField{.element = element}); }

Encoding EncodingOf(const TemplateField& field) {
  if (const Element* element = FindElement(field)) return element->encoding;
  return field.length <= sizeof(uint64_t) ? kNumber : kOctets;
}

std::string KeyOf(const TemplateField& field) {
  const Element* element = FindElement(field);
  if (element == nullptr) {
    return (field.enterprise == 0 ? "" : std::to_string(field.enterprise) + '.') + std::to_string(field.element);
  }
  std::string name(element->name);
  if (field.enterprise != kReverse) return name;
  name.front() = static_cast<char>(std::toupper(name.front()));
  return "reverse" + name;
}

std::optional<Millis> ReadInstant(std::string_view bytes, Encoding encoding) {
  constexpr Millis kYear10000 = 253'402'300'800'000;
  if (encoding == kNtp && bytes.size() == sizeof(uint64_t) && !IsAllZero(bytes)) {
    return FromNtp(Read<uint32_t>(bytes), Read<uint32_t>(bytes, sizeof(uint32_t)));
  }
  if (encoding != kSeconds && encoding != kMillis) return std::nullopt;
  const Millis unit = encoding == kSeconds ? 1000 : 1;
  const std::optional<int64_t> number = ReadNumber(bytes);
  return number && *number < kYear10000 / unit ? std::optional(*number * unit) : std::nullopt;
}

Value ReadValue(std::string_view bytes, Encoding encoding, Arena& arena) {
  switch (encoding) {
    case kNumber:
    case kUptime:
    case kMicrosAgo:
      if (const std::optional<int64_t> number = ReadNumber(bytes)) return Value(*number);
      break;
    case kAddress:
      if (IsAddress(bytes)) return Value(FormatAddress(bytes, arena));
      break;
    case kText:
      return Value(bytes.substr(0, bytes.find('\0')));
    default:
      if (const std::optional<Millis> instant = ReadInstant(bytes, encoding)) return Value(DateTime{*instant});
  }
  return Value(Hexadecimal(bytes, encoding == kMac, arena));
}

}  // namespace trough::netflow
