#pragma once

#include <memory>

#include "connectors/framer.h"

namespace trough {

/// The framing of formats whose records are lines. A message is one or more whole lines.
std::shared_ptr<const Framing> LineFraming();

}  // namespace trough
