#include "cli/jobs/job_folder.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include <fmt/core.h>

#include "engine/base/error.h"
#include "engine/text/number.h"

namespace trough {
namespace {

Descriptor OpenFolder() {
  const char* const runtime = std::getenv("XDG_RUNTIME_DIR");
  const std::string path =
      runtime && *runtime == '/' ? fmt::format("{}/trough", runtime) : fmt::format("/tmp/trough-{}", geteuid());
  if (mkdir(path.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
    throw RunError(fmt::format("cannot make '{}': {}", path, std::generic_category().message(errno)));
  }
  return {open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC), path};
}

std::unique_ptr<Descriptor> MakeSocket(int id, int flags) {
  const std::string name = fmt::format("the socket of job {}", id);
  return std::make_unique<Descriptor>(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0), name);
}

/// Calls bind or connect.
bool Attach(decltype(connect) call, const Descriptor& socket, const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  return call(socket.number(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

}  // namespace

JobFolder::JobFolder() : folder_(OpenFolder()) {
  const struct stat status = folder_.Status();
  if (status.st_uid != geteuid() || (status.st_mode & (S_IRWXG | S_IRWXO)) != 0) {
    throw RunError(fmt::format("'{}' is not this user's alone; remove it, or set XDG_RUNTIME_DIR", folder_.name()));
  }
}

/// This leads to the very folder that was checked, and is short enough for a socket's address wherever that lies.
std::string JobFolder::PathOf(const std::string& name) const {
  return fmt::format("/proc/self/fd/{}/{}", folder_.number(), name);
}

std::vector<int> JobFolder::Ids() const {
  std::vector<int> ids;
  for (const auto& entry : std::filesystem::directory_iterator(PathOf(""))) {
    if (const std::optional<int> id = ParseNumber<int32_t>(entry.path().filename().native())) ids.push_back(*id);
  }
  std::ranges::sort(ids);
  return ids;
}

std::unique_ptr<Descriptor> JobFolder::Listen(int id) const {
  // It gets its name only once it listens. Until then it refuses connections, and would be removed as dead.
  const std::string unready = PathOf(fmt::format("new-{}", id));
  std::unique_ptr<Descriptor> socket = MakeSocket(id, 0);
  unlink(unready.c_str());
  if (!Attach(bind, *socket, unready) || listen(socket->number(), SOMAXCONN) != 0 ||
      rename(unready.c_str(), PathOf(std::to_string(id)).c_str()) != 0) {
    throw RunError(fmt::format("cannot write to '{}': {}", folder_.name(), std::generic_category().message(errno)));
  }
  return socket;
}

void JobFolder::Remove(int id) const { unlinkat(folder_.number(), std::to_string(id).c_str(), 0); }

std::unique_ptr<Descriptor> JobFolder::Ask(int id, JobRequest request) const {
  std::unique_ptr<Descriptor> socket = MakeSocket(id, SOCK_NONBLOCK);
  if (!Attach(connect, *socket, PathOf(std::to_string(id)))) {
    const int error = errno;
    if (error == ECONNREFUSED) Remove(id);
    if (error == ECONNREFUSED || error == ENOENT) return nullptr;
    throw RunError(fmt::format("cannot reach job {}: {}", id, std::generic_category().message(error)));
  }
  return send(socket->number(), &request, 1, MSG_NOSIGNAL) == 1 ? std::move(socket) : nullptr;
}

}  // namespace trough
