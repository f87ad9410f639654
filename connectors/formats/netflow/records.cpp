#include "connectors/formats/netflow/records.h"

#include <algorithm>

#include "connectors/formats/netflow/elements.h"

namespace trough::netflow {

std::optional<Millis> RecordView::Time(Role role, const ExportTime& sent) const {
  const TemplateField* field = layout_.Find(role);
  if (field == nullptr) return std::nullopt;
  const Encoding encoding = EncodingOf(field->element);
  if (encoding != Encoding::kUptime && encoding != Encoding::kMicrosAgo) return ReadInstant(Bytes(*field), encoding);

  const std::optional<int64_t> number = ReadNumber(Bytes(*field));
  if (!number) return std::nullopt;
  const auto value = static_cast<uint32_t>(*number);
  if (encoding == Encoding::kMicrosAgo) return sent.millis + FloorDivide(-int64_t{value}, 1000);
  const std::optional<Millis> boot = sent.uptime ? std::nullopt : Time(Role::kBootTime, sent);
  const std::optional<uint32_t> uptime = boot ? sent.BootedAt(*boot).uptime : sent.uptime;
  if (!uptime) return std::nullopt;
  // A signed difference is right across a wrap, and for a flow that is stamped a little after its message.
  return sent.millis - static_cast<int32_t>(*uptime - value);
}

std::optional<Millis> RecordView::Bound(Role bound, Role opposite, const ExportTime& sent) const {
  if (const std::optional<Millis> time = Time(bound, sent)) return time;
  std::optional<int64_t> duration = Number(Role::kDurationMillis);
  if (const std::optional<int64_t> micros = Number(Role::kDurationMicros)) duration = *micros / 1000;
  const std::optional<Millis> other = Time(opposite, sent);
  if (!other || !duration || *duration > UINT32_MAX) return Time(Role::kObserved, sent);
  return bound == Role::kEnd ? *other + *duration : *other - *duration;
}

std::optional<int64_t> RecordView::SamplingRate() const {
  const auto count = [this](Role role) { return std::min<int64_t>(Number(role).value_or(0), UINT32_MAX); };
  const auto one_in = [](int64_t taken, int64_t all) { return (all + taken / 2) / taken; };
  if (const int64_t rate = count(Role::kSamplingRate); rate > 0) return rate;
  if (const int64_t taken = count(Role::kPacketsTaken); taken > 0) {
    // Without the space between samples, the interval can only be meant as the rate.
    return Number(Role::kPacketsSkipped) ? one_in(taken, taken + count(Role::kPacketsSkipped)) : taken;
  }
  const int64_t size = count(Role::kSampleSize);
  const int64_t population = count(Role::kPopulation);
  return size > 0 && population >= size ? std::optional(one_in(size, population)) : std::nullopt;
}

}  // namespace trough::netflow
