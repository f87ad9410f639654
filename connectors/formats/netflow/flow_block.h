#pragma once

#include "connectors/formats/netflow/state.h"
#include "engine/io/source.h"

namespace trough::netflow {

/// Whole flow records that follow one another in a block, with all that it takes to decode them.
struct Run {
  Envelope envelope;
  std::shared_ptr<const Template> layout;
  std::shared_ptr<const Sampling> sampling;
  uint16_t header_rate = 0;  // Version 5 has its sampling rate in the header; 0 is none.
  uint32_t count = 0;
  uint32_t begin = 0;  // In the block's bytes.
  uint32_t size = 0;
  uint32_t message = 0;  // Which of the block's messages brought it, or brought its template.
};

struct FlowNotes final : Block::Notes {
  std::vector<Run> runs;
  uint32_t flows = 0;
  uint32_t messages = 0;
};

/// Gathers runs, rejects and figures into blocks, and pushes each when it is full.
class BlockBuilder {
 public:
  BlockBuilder(std::shared_ptr<Origin> origin, Inlet& inlet);

  /// Copies the records, and gives the run its place.
  void Add(Run run, std::string_view records);

  /// `reason` is a literal, and so is the `name` below.
  void Refuse(std::string_view reason, std::string detail, std::string_view bytes);
  void Count(std::string_view name, int64_t change);
  void CountWaiting(int64_t change) { block_.waiting += change; }

  /// Accounts for a new template or table of rates, which the block may come to keep alive.
  void Charge(size_t weight) { notes_.weight += weight; }

  void EndMessage() { ++notes_.messages; }

  /// As Framer::Flush.
  bool Flush();

 private:
  void PushIfFull();
  void Push();

  std::shared_ptr<Origin> origin_;
  Inlet& inlet_;
  Block block_;
  FlowNotes notes_;
  std::string bytes_;
  bool room_ = true;
};

}  // namespace trough::netflow
