#pragma once

#include <memory>

#include "connectors/framer.h"

namespace trough {

/// The framing of formats whose records are lines. A message is one or more whole lines.
std::shared_ptr<const Framing> LineFraming();

/// Drops `bytes` through their first newline. False if they have none, so that the line goes on.
bool SkipRestOfLine(std::string_view& bytes);

/// For what is left of a line when its input was cut.
Reject CutShortLine(std::string text);

}  // namespace trough
