#pragma once

#include "connectors/formats/netflow/template.h"

namespace trough::netflow {

/// The values of one record. A view.
class RecordView {
 public:
  /// `cells` are from Template::Measure. A template without variable lengths needs only `start`.
  RecordView(const Template& layout, const char* start, const std::string_view* cells)
      : layout_(layout), start_(start), cells_(cells) {}

  std::string_view Bytes(const TemplateField& field) const {
    return cells_ == nullptr ? std::string_view(start_ + field.offset, field.length)
                             : cells_[&field - layout_.fields().data()];
  }

  std::optional<int64_t> Number(Role role) const {
    const TemplateField* field = layout_.Find(role);
    return field == nullptr ? std::nullopt : ReadNumber(Bytes(*field));
  }

  /// The instant in the role's field, whichever of the time elements that is.
  std::optional<Millis> Time(Role role, const ExportTime& sent) const;

  /// The bounds of a flow: from their own element, or else from the other bound and a duration, or else the time at
  /// which the flow was observed.
  std::optional<Millis> Start(const ExportTime& sent) const { return Bound(Role::kStart, Role::kEnd, sent); }
  std::optional<Millis> End(const ExportTime& sent) const { return Bound(Role::kEnd, Role::kStart, sent); }

  /// The N of "one packet in N", if the record states it.
  std::optional<int64_t> SamplingRate() const;

 private:
  std::optional<Millis> Bound(Role bound, Role opposite, const ExportTime& sent) const;

  const Template& layout_;
  const char* start_;
  const std::string_view* cells_;
};

}  // namespace trough::netflow
