#include "connectors/transports/tail/followed_file.h"

#include <algorithm>

#include "engine/base/log.h"

namespace trough {
namespace {

constexpr size_t kRemembered = 1024;

std::string_view Last(std::string_view bytes) {
  return bytes.substr(bytes.size() - std::min(bytes.size(), kRemembered));
}

std::string ReadRange(const Descriptor& file, uint64_t offset, size_t size) {
  std::string bytes(size, 0);
  bytes.resize(file.ReadAt(offset, bytes));
  return bytes;
}

}  // namespace

FilePosition FollowedFile::EndOf(const Descriptor& file) {
  const struct stat status = file.Status();
  FilePosition position{FileIdentity::Of(status)};
  for (auto end = static_cast<uint64_t>(status.st_size); end > 0;) {
    const uint64_t begin = end - std::min<uint64_t>(end, kBlockSize);
    const std::string bytes = ReadRange(file, begin, end - begin);
    if (const size_t newline = bytes.rfind('\n'); newline != std::string::npos) {
      position.offset = begin + newline + 1;
      position.last_bytes = Last(std::string_view(bytes).substr(0, newline + 1));
      break;
    }
    end = begin;
  }
  return position;
}

FollowedFile::FollowedFile(std::unique_ptr<Descriptor> file, FilePosition position, const Framing& framing,
                           Inlet& inlet)
    : file_(std::move(file)),
      position_(std::move(position)),
      framing_(framing),
      inlet_(inlet),
      framer_(framing.MakeFramer(std::make_shared<Origin>(Origin{name()}), inlet)) {
  if (position_.offset != 0) framer_->Resume(ReadRange(*file_, 0, std::min<uint64_t>(position_.offset, kBlockSize)));
}

bool FollowedFile::ReadMore(std::span<char> buffer) {
  const size_t known = position_.last_bytes.size();
  std::string_view bytes(buffer.data(), file_->ReadAt(position_.offset - known, buffer));
  if (!bytes.starts_with(position_.last_bytes)) {
    Restart();
    return true;
  }
  if (bytes.size() == known) return false;
  position_.offset += bytes.size() - known;
  position_.last_bytes = Last(bytes);
  bytes.remove_prefix(known);
  // A writer that does not append goes on at its old offset after a truncation, which leaves zeros before that.
  if (in_hole_) bytes.remove_prefix(std::min(bytes.find_first_not_of('\0'), bytes.size()));
  in_hole_ = bytes.empty();
  framer_->Append(bytes);
  return true;
}

void FollowedFile::Restart() {
  LogInfo("'" + name() + "' was truncated; reading it from its start");
  framer_->End(false);
  framer_ = framing_.MakeFramer(std::make_shared<Origin>(Origin{name()}), inlet_);
  position_ = {position_.identity};
  in_hole_ = true;
}

}  // namespace trough
