#include "web/snapshot.h"

#include <algorithm>

namespace trough {
namespace {

/// Readers choose the limit, so the views of a tick that stays are not bounded otherwise.
constexpr size_t kMostViews = 8;

}  // namespace

Snapshot::Snapshot(const Tick& tick, Table rows, std::shared_ptr<const Encoders> encoders)
    : tick_(tick), rows_(std::move(rows)), row_count_(rows_.rows()), encoders_(std::move(encoders)) {
  for (const auto& arena : rows_.memory) weight_ += arena->capacity();
}

SharedBytes Snapshot::Bytes(View view) {
  view.limit = std::min(view.limit, row_count_);
  if (const auto found = encoded_.find(view); found != encoded_.end()) return found->second;
  if (encoded_.size() == kMostViews) {
    encoded_.erase(std::ranges::min_element(encoded_, {}, [](const auto& entry) { return entry.first.limit; }));
  }
  return encoded_[view] = std::make_shared<const std::string>(Encode(view));
}

std::string Snapshot::Encode(View view) const {
  const bool json = view.format == View::Format::kJson;
  std::string out = json ? JsonTickOpening(tick_) : "";
  Arena arena;
  size_t written = 0;
  for (const Chunk& chunk : rows_.chunks) {
    const auto count = static_cast<Row>(std::min<size_t>(chunk.size, view.limit - written));
    if (count == 0) continue;
    const ArenaScope scope(arena);
    const Chunk rows = Slice(chunk, {0, count}, arena);
    if (json) {
      if (written != 0) out += ',';
      encoders_->json.AppendRows(rows, ',', arena, out);
    } else {
      encoders_->text->Encode(rows, arena, out);
    }
    written += count;
  }
  out += json ? kJsonTickEnd : encoders_->text->tick_end();
  return out;
}

}  // namespace trough
