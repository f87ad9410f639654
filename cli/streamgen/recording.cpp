#include "cli/streamgen/recording.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <utility>

#include <fmt/core.h>

#include "cli/streamgen/line_times.h"
#include "connectors/formats/line_framer.h"
#include "connectors/transports/capture/datagram_reader.h"
#include "engine/base/error.h"
#include "engine/runtime/event_time.h"

namespace trough {
namespace {

class CaptureRecording final : public Recording {
 public:
  CaptureRecording(std::unique_ptr<StoredFile> file, std::optional<uint16_t> port)
      : file_(std::move(file)), reader_(*file_, port) {}

  std::optional<Message> Next() override {
    while (const std::optional<DatagramReader::Datagram> datagram = reader_.Next()) {
      if (datagram->wanted() && datagram->fault == PacketFault::kNone) {
        return Message{datagram->payload, datagram->place.micros};
      }
      ++(datagram->wanted() ? damaged_ : unwanted_);
    }
    return std::nullopt;
  }

  double Progress() const override { return file_->Progress(); }

  std::string Omissions() const override {
    if (damaged_ + unwanted_ == 0) return {};
    return fmt::format("{} packets of other protocols or ports, and {} datagrams that are not whole", unwanted_,
                       damaged_);
  }

 private:
  std::unique_ptr<StoredFile> file_;
  DatagramReader reader_;
  uint64_t damaged_ = 0;
  uint64_t unwanted_ = 0;
};

/// Collects the blocks of a framer that is fed on the same thread.
struct BlockTray final : Inlet {
  bool Push(Block block) override {
    blocks.push_back(std::move(block));
    return true;
  }
  bool WaitForRoom() override { return true; }
  void WhenRoom(std::function<void()> resume) override { resume(); }
  void Finish() override {}
  void Fail(std::string message) override { throw RunError(message); }
  void Report(std::string_view /*name*/, uint64_t /*value*/) override {}

  std::deque<Block> blocks;
};

class LineRecording final : public Recording {
 public:
  LineRecording(std::unique_ptr<StoredFile> file, const ReplaySettings& settings) : file_(std::move(file)) {
    if (settings.speed) line_times_.emplace(settings.time_field);
    if (NextBlock() && line_times_ && times_.empty()) {
      throw BindError(fmt::format("--speed needs times, and the first lines of '{}' have none", file_->path()),
                      "name a JSON file's time with --time-field, or send at a fixed --rate");
    }
  }

  std::optional<Message> Next() override {
    while (!rest_.empty() || NextBlock()) {
      const std::string_view line = rest_.substr(0, std::min(rest_.find('\n'), rest_.size() - 1) + 1);
      rest_.remove_prefix(line.size());
      const Millis time = line_times_ ? times_[line_++] : kNoTime;
      if (line.size() < kOverlongLine) return Message{line, MicrosOf(time), true};
      ++overlong_;
    }
    return std::nullopt;
  }

  double Progress() const override {
    if (rest_.empty()) return file_->Progress();
    const double left = static_cast<double>(rest_.size()) / static_cast<double>(block_.bytes.size());
    return std::lerp(file_->Progress(), progress_before_, left);
  }

  std::string Omissions() const override {
    return overlong_ == 0 ? "" : fmt::format("{} lines of more than {} MiB", overlong_, kRecordLimit >> 20);
  }

 private:
  static std::optional<int64_t> MicrosOf(Millis time) {
    constexpr Millis kFarthest = Millis{1} << 50;
    return time > -kFarthest && time < kFarthest ? std::optional(time * 1000) : std::nullopt;
  }

  /// False at the end of the file.
  bool NextBlock() {
    progress_before_ = file_->Progress();
    while (tray_.blocks.empty() && !ended_) {
      const std::string_view bytes = file_->Read(kBlockSize);
      framer_->Append(bytes);
      ended_ = bytes.empty();
      if (ended_) framer_->End(true);
    }
    if (tray_.blocks.empty()) return false;
    block_ = std::move(tray_.blocks.front());
    tray_.blocks.pop_front();
    rest_ = block_.bytes;
    line_ = 0;
    if (line_times_) times_ = line_times_->Read(block_);
    return true;
  }

  std::unique_ptr<StoredFile> file_;
  BlockTray tray_;
  std::unique_ptr<Framer> framer_ = LineFraming()->MakeFramer(std::make_shared<Origin>(), tray_);
  bool ended_ = false;
  std::optional<LineTimes> line_times_;

  Block block_;
  std::string_view rest_;  // Its lines that are still to be given out.
  size_t line_ = 0;
  std::vector<Millis> times_;
  double progress_before_ = 0;
  uint64_t overlong_ = 0;
};

}  // namespace

std::unique_ptr<Recording> OpenRecording(const ReplaySettings& settings) {
  auto file = std::make_unique<StoredFile>(settings.path);
  if (IsCapture(file->Peek())) {
    if (settings.time_field) throw BindError("--time-field is for JSON, and a capture's packets have their own times");
    return std::make_unique<CaptureRecording>(std::move(file), settings.port);
  }
  if (settings.port) throw BindError(fmt::format("--port is for captures, and '{}' is none", settings.path));
  return std::make_unique<LineRecording>(std::move(file), settings);
}

}  // namespace trough
