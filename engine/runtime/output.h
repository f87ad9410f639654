#pragma once

#include <memory>

#include "engine/io/sink.h"
#include "engine/runtime/operator.h"

namespace trough {

/// A STORE or DUMP. Workers prepare pieces side by side, and the job's thread gives them to the sink in input order.
class Output final : public Operator {
 public:
  /// An `eager` output is static and need not wait for its turn, so it writes after each round and holds little.
  Output(std::unique_ptr<Sink> sink, bool eager, size_t workers)
      : sink_(std::move(sink)), eager_(eager), pieces_(workers) {}

  Sink& sink() { return *sink_; }

  void Push(const Chunk& rows, Worker& worker) override;

  void AfterRound();

  /// Takes what the workers have prepared for a batch, and tells whether there was anything.
  bool Gather(BatchId batch);

  /// Writes what was gathered, and ends the tick.
  void Emit(const Tick& tick);

 private:
  void Write(const Tick& tick);

  std::unique_ptr<Sink> sink_;
  bool eager_;
  bool begun_ = false;
  PerBatch<std::vector<Sequenced<Piece>>> pieces_;
  std::vector<Piece> gathered_;
};

}  // namespace trough
