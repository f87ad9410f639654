#include "connectors/formats/netflow/template.h"

#include <algorithm>

namespace trough::netflow {
namespace {

constexpr uint16_t kEnterpriseBit = 0x8000;
constexpr uint16_t kIngressInterface = 10;
constexpr uint16_t kPaddingOctets = 210;
constexpr uint16_t kV9InterfaceScope = 2;
constexpr size_t kSpecifierSize = 4;

struct Candidate {
  Role role;
  std::array<uint16_t, 6> elements;  // The best first.
};

constexpr auto kCandidates = std::to_array<Candidate>({
    {Role::kSource4, {8}},
    {Role::kSource6, {27}},
    {Role::kDestination4, {12}},
    {Role::kDestination6, {28}},
    {Role::kNextHop4, {15}},
    {Role::kNextHop6, {62}},
    {Role::kSourcePort, {7}},
    {Role::kDestinationPort, {11}},
    {Role::kProtocol, {4}},
    {Role::kTcpFlags, {6}},
    {Role::kTos, {5}},
    {Role::kInInterface, {kIngressInterface}},
    {Role::kOutInterface, {14}},
    {Role::kSourceAs, {16}},
    {Role::kDestinationAs, {17}},
    {Role::kBytes, {1, 85}},
    {Role::kInitiatorBytes, {231}},
    {Role::kResponderBytes, {232}},
    {Role::kPackets, {2, 86}},
    {Role::kInitiatorPackets, {298}},
    {Role::kResponderPackets, {299}},
    {Role::kStart, {152, 154, 156, 150, 158, 22}},
    {Role::kEnd, {153, 155, 157, 151, 159, 21}},
    {Role::kDurationMillis, {161}},
    {Role::kDurationMicros, {162}},
    {Role::kObserved, {323, 324, 325, 322}},
    {Role::kBootTime, {160}},
    {Role::kSampler, {48, 302}},
    {Role::kSamplingRate, {34, 50}},
    {Role::kPacketsTaken, {305}},
    {Role::kPacketsSkipped, {306}},
    {Role::kSampleSize, {309}},
    {Role::kPopulation, {310}},
});

constexpr auto kV5Fields = std::to_array<TemplateField>({
    {8, 4},  {12, 4}, {15, 4}, {10, 2},
    {14, 2}, {2, 4},  {1, 4},  {22, 4},
    {21, 4}, {7, 2},  {11, 2}, {kPaddingOctets, 1},
    {6, 1},  {4, 1},  {5, 1},  {16, 2},
    {17, 2}, {9, 1},  {13, 1}, {kPaddingOctets, 2},
});

}  // namespace

Template::Template(std::span<const TemplateField> fields, bool options) : options_(options) {
  fields_.reserve(fields.size());
  for (TemplateField field : fields) {
    if (field.length == 0) continue;
    field.offset = static_cast<uint32_t>(shortest_record_);
    fields_.push_back(field);
    variable_ |= field.length == kVariableLength;
    shortest_record_ += field.length == kVariableLength ? 1 : field.length;
  }
  for (const auto& [role, elements] : kCandidates) {
    for (const uint16_t element : elements) {
      if (element == 0 || Find(role) != nullptr) break;
      const auto found = std::ranges::find_if(
          fields_, [&](const TemplateField& field) { return field.element == element && field.enterprise == 0; });
      if (found != fields_.end())
        roles_[static_cast<size_t>(role)] = static_cast<uint16_t>(found - fields_.begin() + 1);
    }
  }
}

size_t Template::Measure(std::string_view bytes, std::string_view* cells) const {
  size_t offset = 0;
  for (const TemplateField& field : fields_) {
    size_t length = field.length;
    if (length == kVariableLength) {
      if (offset == bytes.size()) return 0;
      length = Read<uint8_t>(bytes, offset++);
      if (length == UINT8_MAX) {
        if (bytes.size() - offset < sizeof(uint16_t)) return 0;
        length = Read<uint16_t>(bytes, offset);
        offset += sizeof(uint16_t);
      }
    }
    if (bytes.size() - offset < length) return 0;
    if (cells != nullptr) *cells++ = bytes.substr(offset, length);
    offset += length;
  }
  return offset;
}

const std::shared_ptr<const Template>& V5Template() {
  static const auto kTemplate = std::make_shared<const Template>(kV5Fields, false);
  return kTemplate;
}

std::optional<TemplateRecord> ReadTemplateRecord(std::string_view bytes, uint16_t version, bool options) {
  if (bytes.size() < 4) return std::nullopt;
  TemplateRecord record{.id = Read<uint16_t>(bytes), .size = 4};
  size_t count = Read<uint16_t>(bytes, 2);
  size_t v9_scopes = 0;
  if (options && (version == kV9 || count != 0)) {
    record.size += sizeof(uint16_t);
    if (bytes.size() < record.size) return std::nullopt;
    if (version == kV9) {  // It gives the lengths of its two parts in bytes.
      v9_scopes = count / kSpecifierSize;
      count = v9_scopes + Read<uint16_t>(bytes, 4) / kSpecifierSize;
    }
  }
  for (size_t i = 0; i < count; ++i) {
    if (bytes.size() - record.size < kSpecifierSize) return std::nullopt;
    TemplateField field{Read<uint16_t>(bytes, record.size), Read<uint16_t>(bytes, record.size + 2)};
    record.size += kSpecifierSize;
    if (version == kIpfix && (field.element & kEnterpriseBit) != 0) {
      if (bytes.size() - record.size < sizeof(uint32_t)) return std::nullopt;
      field.element ^= kEnterpriseBit;
      field.enterprise = Read<uint32_t>(bytes, record.size);
      record.size += sizeof(uint32_t);
    }
    // The scopes of version 9 are not elements, but have numbers of their own.
    if (i < v9_scopes) field.element = field.element == kV9InterfaceScope ? kIngressInterface : kPaddingOctets;
    record.fields.push_back(field);
  }
  return record;
}

}  // namespace trough::netflow
