#pragma once

#include "connectors/formats/netflow/run_reader.h"
#include "engine/data/demand.h"

namespace trough::netflow {

/// The flows of one block.
struct Flows {
  std::span<const RunReader> runs;
  Row size = 0;
  Arena& arena;
};

/// A field of the loader, and how its column is decoded.
struct FlowColumn {
  Field field;
  Column (*decode)(const Flows& flows, const Demand& demand);
};

/// In the order of the loader's schema.
std::span<const FlowColumn> FlowColumns();

}  // namespace trough::netflow
