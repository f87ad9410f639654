#pragma once

#include "connectors/transport.h"

namespace trough {

/// pcap:FILE gives the UDP payloads of a capture to the format, as udp:// would have when they were sent.
Transport CaptureInput();

}  // namespace trough
