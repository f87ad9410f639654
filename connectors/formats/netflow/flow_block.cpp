#include "connectors/formats/netflow/flow_block.h"

#include <algorithm>
#include <utility>

namespace trough::netflow {

BlockBuilder::BlockBuilder(std::shared_ptr<Origin> origin, Inlet& inlet) : origin_(std::move(origin)), inlet_(inlet) {
  origin_->binary = true;
}

void BlockBuilder::Add(Run run, std::string_view records) {
  run.begin = static_cast<uint32_t>(bytes_.size());
  run.size = static_cast<uint32_t>(records.size());
  run.message = notes_.messages;
  bytes_ += records;
  notes_.flows += run.count;
  notes_.weight += sizeof(Run);
  notes_.runs.push_back(std::move(run));
  PushIfFull();
}

void BlockBuilder::Refuse(std::string_view reason, std::string detail, std::string_view bytes) {
  block_.rejects.push_back({reason, std::move(detail), std::string(bytes), notes_.messages});
  notes_.weight += sizeof(Reject) + bytes.size();
  PushIfFull();
}

void BlockBuilder::Count(std::string_view name, int64_t change) {
  if (change == 0) return;
  const auto found = std::ranges::find(block_.figures, name, [](const auto& figure) { return figure.first; });
  (found == block_.figures.end() ? block_.figures.emplace_back(name, 0) : *found).second += change;
}

bool BlockBuilder::Flush() {
  if (notes_.messages != 0 || !block_.rejects.empty() || !block_.figures.empty()) Push();
  return std::exchange(room_, true);
}

void BlockBuilder::PushIfFull() {
  if (bytes_.size() + notes_.weight >= kBlockSize) Push();
}

void BlockBuilder::Push() {
  block_.origin = origin_;
  block_.notes = std::make_shared<FlowNotes>(std::exchange(notes_, {}));
  if (bytes_.size() < kBlockSize / 2) {  // A trickle must not fill the queue with large, empty buffers.
    block_.bytes.reserve(bytes_.size() + kPadding);
    block_.bytes = bytes_;
    bytes_.clear();
  } else {
    block_.bytes = std::exchange(bytes_, {});
    bytes_.reserve(kBlockSize + kPadding);
  }
  room_ = inlet_.Push(std::exchange(block_, {}));
}

}  // namespace trough::netflow
