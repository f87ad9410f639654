#include "connectors/compression.h"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include <array>

namespace trough {
namespace {

// ISA-L and libbz2 take their input through pointers to non-const bytes, but only read it.
char* Unconst(std::string_view bytes) { return const_cast<char*>(bytes.data()); }
uint8_t* Unsigned(char* bytes) { return reinterpret_cast<uint8_t*>(bytes); }

/// Room for any codec's output, even if the input is noise.
std::string RoomToCompress(std::string_view bytes) { return std::string(bytes.size() + bytes.size() / 64 + 1024, 0); }

class GzipDecompressor final : public Decompressor {
 public:
  GzipDecompressor() { BeginMember(); }

 private:
  void BeginMember() {
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    header_ = {};
    in_header_ = true;
  }

  Progress Step(std::string_view input, std::span<char> output) override {
    state_.next_in = Unsigned(Unconst(input));
    state_.avail_in = static_cast<uint32_t>(input.size());
    state_.next_out = Unsigned(output.data());
    state_.avail_out = static_cast<uint32_t>(output.size());
    if (in_header_) {
      // Left to isal_inflate, a header that arrives in pieces would lose its flags between the calls.
      const int status = isal_read_gzip_header(&state_, &header_);
      if (status < 0) throw DamagedData("a member does not start with a gzip header");
      in_header_ = status != ISAL_DECOMP_OK;
    }
    if (const int status = in_header_ ? ISAL_DECOMP_OK : isal_inflate(&state_); status != ISAL_DECOMP_OK) {
      throw DamagedData(status == ISAL_INCORRECT_CHECKSUM ? "its checksum is wrong" : "a block is invalid");
    }
    const Progress progress{input.size() - state_.avail_in, output.size() - state_.avail_out,
                            state_.block_state == ISAL_BLOCK_FINISH};
    if (progress.member_ended) BeginMember();
    return progress;
  }

  inflate_state state_{};
  isal_gzip_header header_{};
  bool in_header_ = true;
};

std::string CompressGzip(std::string_view bytes) {
  std::string member = RoomToCompress(bytes);
  std::vector<uint8_t> tables(ISAL_DEF_LVL2_DEFAULT);
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_stateless_init(stream.get());
  stream->gzip_flag = IGZIP_GZIP;
  stream->end_of_stream = 1;
  stream->level = 2;
  stream->level_buf = tables.data();
  stream->level_buf_size = static_cast<uint32_t>(tables.size());
  stream->next_in = Unsigned(Unconst(bytes));
  stream->avail_in = static_cast<uint32_t>(bytes.size());
  stream->next_out = Unsigned(member.data());
  stream->avail_out = static_cast<uint32_t>(member.size());
  if (isal_deflate_stateless(stream.get()) != COMP_OK) throw RunError("gzip compression failed");
  member.resize(stream->total_out);
  return member;
}

class ZstdDecompressor final : public Decompressor {
  Progress Step(std::string_view input, std::span<char> output) override {
    if (!context_) throw std::bad_alloc();
    ZSTD_inBuffer from{input.data(), input.size(), 0};
    ZSTD_outBuffer to{output.data(), output.size(), 0};
    const size_t wanted = ZSTD_decompressStream(context_.get(), &to, &from);
    if (ZSTD_isError(wanted) != 0) throw DamagedData(ZSTD_getErrorName(wanted));
    return {from.pos, to.pos, wanted == 0};
  }

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

std::string CompressZstd(std::string_view bytes) {
  std::string member = RoomToCompress(bytes);
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  const size_t size = ZSTD_compress2(context.get(), member.data(), member.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) throw RunError("zstd compression failed");
  member.resize(size);
  return member;
}

class Bzip2Decompressor final : public Decompressor {
 public:
  Bzip2Decompressor() { BeginMember(); }
  ~Bzip2Decompressor() override { BZ2_bzDecompressEnd(&stream_); }

 private:
  void BeginMember() {
    if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }

  Progress Step(std::string_view input, std::span<char> output) override {
    stream_.next_in = Unconst(input);
    stream_.avail_in = static_cast<unsigned>(input.size());
    stream_.next_out = output.data();
    stream_.avail_out = static_cast<unsigned>(output.size());
    const int status = BZ2_bzDecompress(&stream_);
    if (status == BZ_MEM_ERROR) throw std::bad_alloc();
    if (status == BZ_DATA_ERROR_MAGIC) throw DamagedData("a member does not start with a bzip2 header");
    if (status < 0) throw DamagedData("a block is invalid");
    const Progress progress{input.size() - stream_.avail_in, output.size() - stream_.avail_out,
                            status == BZ_STREAM_END};
    if (progress.member_ended) {
      BZ2_bzDecompressEnd(&stream_);
      BeginMember();
    }
    return progress;
  }

  bz_stream stream_{};
};

std::string CompressBzip2(std::string_view bytes) {
  constexpr int kLargestBlocks = 9;
  std::string member = RoomToCompress(bytes);
  auto size = static_cast<unsigned>(member.size());
  if (BZ2_bzBuffToBuffCompress(member.data(), &size, Unconst(bytes), static_cast<unsigned>(bytes.size()),
                               kLargestBlocks, 0, 0) != BZ_OK) {
    throw RunError("bzip2 compression failed");
  }
  member.resize(size);
  return member;
}

template <typename Kind>
std::unique_ptr<Decompressor> Make() {
  return std::make_unique<Kind>();
}

constexpr std::array kCodecs = {Codec{"gzip", ".gz", Make<GzipDecompressor>, CompressGzip},
                                Codec{"zstd", ".zst", Make<ZstdDecompressor>, CompressZstd},
                                Codec{"bzip2", ".bz2", Make<Bzip2Decompressor>, CompressBzip2}};

}  // namespace

std::string_view Decompressor::Next() {
  // Within a member there may be output that needs no more input.
  for (bool more = inside_member_ || !input_.empty(); more; more = !input_.empty()) {
    const Progress progress = Step(input_, output_);
    input_.remove_prefix(progress.consumed);
    inside_member_ = !progress.member_ended;
    if (progress.produced != 0) return {output_.data(), progress.produced};
  }
  return {};
}

const Codec& Gzip() { return kCodecs.front(); }

const Codec* FindCodec(std::string_view path) {
  for (const Codec& codec : kCodecs) {
    if (path.ends_with(codec.ending)) return &codec;
  }
  return nullptr;
}

}  // namespace trough
