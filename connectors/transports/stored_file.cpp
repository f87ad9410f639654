#include "connectors/transports/stored_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cmath>
#include <utility>

#include "engine/base/error.h"

namespace trough {

StoredFile::StoredFile(const std::string& path)
    : file_(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC), path),  // A FIFO is refused, not waited for.
      size_(static_cast<double>(file_.Status().st_size)) {
  if (!S_ISREG(file_.Status().st_mode)) throw RunError("'" + path + "' is not a regular file");
}

std::string_view StoredFile::Peek() {
  while (unread_.empty()) {
    const std::optional<std::string_view> piece = reader_.Next();
    if (!piece) continue;
    if (piece->empty()) break;
    unread_ = *piece;
    piece_size_ = piece->size();
    fetched_before_ = std::exchange(fetched_, static_cast<double>(lseek(file_.number(), 0, SEEK_CUR)));
  }
  return unread_;
}

std::string_view StoredFile::Read(size_t most) {
  const std::string_view bytes = Peek().substr(0, most);
  unread_.remove_prefix(bytes.size());
  return bytes;
}

double StoredFile::Progress() const {
  const double left = static_cast<double>(unread_.size()) / static_cast<double>(piece_size_);
  return size_ > 0 ? std::lerp(fetched_, fetched_before_, left) / size_ : 1;
}

}  // namespace trough
