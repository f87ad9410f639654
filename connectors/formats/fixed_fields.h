#pragma once

#include <optional>
#include <span>
#include <vector>

#include "connectors/format.h"
#include "connectors/formats/record_walk.h"

namespace trough {

/// The fields of a format that names and types them itself, as a LOAD sees them. As in Pig, AS renames and casts them
/// by position, and leaves the type of a field for which it gives none.
class FixedFields {
 public:
  /// Throws BindError if AS has too many fields, or timeField names none of them.
  FixedFields(std::vector<Field> own, const LoaderRequest& request);

  const Type& schema() const { return schema_; }
  size_t size() const { return own_.size(); }

  /// Whether a decoder has to supply one of the format's own fields.
  bool Needs(size_t field, const Demand& demand) const;

  /// `columns` has one for each of the format's own fields. Those that are needed hold its type, or text to cast to it.
  Decoded Finish(RecordWalk&& walk, std::span<Column> columns, const Demand& demand, Scratch& scratch) const;

  /// The same for a format that is not read by lines. `decoded` is complete but for its columns and time.
  Decoded Finish(Decoded decoded, std::span<Column> columns, const Demand& demand, Scratch& scratch) const;

 private:
  std::vector<Field> own_;
  Type schema_;
  std::optional<size_t> time_field_;
};

}  // namespace trough
