#include "connectors/transports/reader_thread.h"

#include <poll.h>
#include <sys/eventfd.h>

#include <array>

namespace trough {

ReaderThread::ReaderThread() : wake_(eventfd(0, EFD_CLOEXEC), "eventfd") {}

void ReaderThread::Start(Inlet& inlet, std::function<void()> read_all) {
  inlet_ = &inlet;
  thread_ = std::jthread([&inlet, read_all = std::move(read_all)] {
    try {
      read_all();
      inlet.Finish();
    } catch (const std::exception& error) {
      inlet.Fail(error.what());
    }
  });
}

void ReaderThread::Stop() {
  stopped_ = true;
  eventfd_write(wake_.number(), 1);
}

void ReaderThread::WaitUnless(bool room) {
  if (!room && !inlet_->WaitForRoom()) stopped_ = true;
}

bool ReaderThread::IsReadable(const Descriptor& input, int timeout) const {
  std::array<pollfd, 2> watched{{{.fd = input.number(), .events = POLLIN}, {.fd = wake_.number(), .events = POLLIN}}};
  return poll(watched.data(), watched.size(), timeout) > 0 && watched[0].revents != 0;
}

}  // namespace trough
