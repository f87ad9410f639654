#pragma once

#include <memory>

#include "connectors/framer.h"

namespace trough {

/// The framings of RFC 6587, told apart frame by frame: a count of bytes and a space before the priority's '<', or
/// else a line, which a NUL may also end if it starts with '<'. A datagram is one record, whatever it holds.
std::shared_ptr<const Framing> SyslogFraming();

/// For lines that may travel in syslog: a stream is framed as above, but a datagram or a large file holds lines.
std::shared_ptr<const Framing> LineOrSyslogFraming();

}  // namespace trough
