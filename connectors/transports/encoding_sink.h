#pragma once

#include <memory>

#include "connectors/encoder.h"
#include "engine/io/sink.h"

namespace trough {

/// A sink whose pieces are the bytes of its storer.
class EncodingSink : public Sink {
 public:
  explicit EncodingSink(std::shared_ptr<const Encoder> encoder) : encoder_(std::move(encoder)) {}

  Piece Prepare(const Chunk& rows, Arena& arena) const override {
    Piece piece;
    encoder_->Encode(rows, arena, piece.bytes);
    return piece;
  }

 protected:
  const Encoder& encoder() const { return *encoder_; }

 private:
  std::shared_ptr<const Encoder> encoder_;
};

}  // namespace trough
