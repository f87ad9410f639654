#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/error.h"
#include "engine/io/block.h"

namespace trough {

/// Compressed data that cannot be unpacked. The message says why, and the catcher adds where it came from.
class DamagedData : public RunError {
 public:
  using RunError::RunError;
};

/// Unpacks a stream as it arrives, one member after another, in bounded memory.
class Decompressor {
 public:
  Decompressor() = default;
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;
  virtual ~Decompressor() = default;

  /// The next bytes, cut anywhere. They must stay until Next has given nothing.
  void Feed(std::string_view bytes) { input_ = bytes; }

  /// Up to kBlockSize bytes, valid until the next call. Empty if it needs more input. Throws DamagedData.
  std::string_view Next();

  /// Whether the stream would be cut short if it ended here.
  bool inside_member() const { return inside_member_; }

 protected:
  struct Progress {
    size_t consumed;
    size_t produced;
    bool member_ended;
  };

  /// Goes on until the input is used up, the output is full or a member ends.
  virtual Progress Step(std::string_view input, std::span<char> output) = 0;

 private:
  std::string_view input_;
  std::vector<char> output_ = std::vector<char>(kBlockSize);
  bool inside_member_ = false;
};

/// A kind of compression. In each, members that are put end to end form a valid file.
struct Codec {
  std::string_view name;
  std::string_view ending;
  std::unique_ptr<Decompressor> (*make_decompressor)();
  std::string (*compress)(std::string_view bytes);  // Into one member.
};

const Codec& Gzip();

/// The codec that the ending of a file's name stands for, or null.
const Codec* FindCodec(std::string_view path);

}  // namespace trough
