#pragma once

#include "connectors/transports/net/io_thread.h"
#include "engine/io/source.h"

namespace trough {

/// Inlet::WaitForRoom for a coroutine. While it waits its socket goes unread, and TCP holds the sender back.
inline Task<> WaitForRoom(Inlet& inlet, IoThread& thread) {
  Signal room(thread);
  inlet.WhenRoom(room.Waker());
  co_await room.Wait();
}

}  // namespace trough
