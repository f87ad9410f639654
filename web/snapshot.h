#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "connectors/encoder.h"
#include "connectors/formats/json_writer.h"
#include "connectors/transports/http/message.h"
#include "engine/data/table.h"
#include "engine/io/batch.h"

namespace trough {

/// The form in which a reader wants each tick.
struct View {
  enum class Format : uint8_t { kText, kJson };

  Format format = Format::kText;
  size_t limit = SIZE_MAX;  // Of rows.

  auto operator<=>(const View&) const = default;
};

/// How the rows of one served relation become bytes.
struct Encoders {
  std::shared_ptr<const Encoder> text;
  JsonRowWriter json;
};

/// The rows of one tick, and their bytes in each view that has been asked for.
class Snapshot {
 public:
  Snapshot(const Tick& tick, Table rows, std::shared_ptr<const Encoders> encoders);

  const Table& rows() const { return rows_; }

  /// The bytes that the rows hold.
  size_t weight() const { return weight_; }

  /// Encodes on the first call for a view. For the serving thread only.
  SharedBytes Bytes(View view);

 private:
  std::string Encode(View view) const;

  const Tick tick_;
  const Table rows_;
  const size_t row_count_;
  const std::shared_ptr<const Encoders> encoders_;
  size_t weight_ = 0;
  std::map<View, SharedBytes> encoded_;
};

}  // namespace trough
