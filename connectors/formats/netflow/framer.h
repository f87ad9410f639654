#pragma once

#include "connectors/framer.h"

namespace trough::netflow {

/// Takes datagrams of any version, and streams of the two that tell their length: version 5 and IPFIX. Each block that
/// it pushes has FlowNotes.
std::shared_ptr<const Framing> MakeFraming();

}  // namespace trough::netflow
