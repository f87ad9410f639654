#include "connectors/transports/tail/folder_watch.h"

#include <sys/inotify.h>

#include <array>
#include <cstring>

namespace trough {

FolderWatch::FolderWatch() : events_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC), "inotify") {}

void FolderWatch::AddFolderOf(const std::filesystem::path& path) {
  const std::filesystem::path folder = path.parent_path();
  const int watch = inotify_add_watch(events_.number(), folder.empty() ? "." : folder.c_str(), IN_CREATE | IN_MOVE);
  if (watch >= 0) folders_[watch] = folder;
}

std::vector<FolderWatch::Arrival> FolderWatch::Take() {
  std::vector<Arrival> arrivals;
  std::array<char, 16384> buffer;
  while (const std::optional<size_t> size = events_.Read(buffer)) {
    inotify_event event;
    for (size_t at = 0; at < *size; at += sizeof event + event.len) {
      std::memcpy(&event, &buffer[at], sizeof event);
      if ((event.mask & IN_IGNORED) != 0) folders_.erase(event.wd);
      if (event.len == 0) continue;
      std::string path = folders_[event.wd] / &buffer[at + sizeof event];
      if ((event.mask & IN_MOVED_FROM) != 0) {
        cookie_ = event.cookie;
        moved_from_ = std::move(path);
      } else {
        const bool paired = (event.mask & IN_MOVED_TO) != 0 && event.cookie == cookie_;
        arrivals.push_back({std::move(path), paired ? moved_from_ : ""});
      }
    }
  }
  return arrivals;
}

}  // namespace trough
