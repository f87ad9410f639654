#pragma once

#include <cstdint>
#include <cstring>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace trough {

/// Sixteen bytes in a register, which every 64-bit processor has. `==` gives -1 in the lanes that are equal.
using Bytes16 = signed char __attribute__((vector_size(16)));

/// The sixteen bytes at `text`, of which only the first `size` (at least one) need exist; the others are arbitrary.
/// Reading past an object is harmless within its page, and far quicker than branching on its size.
[[gnu::no_sanitize("address", "thread")]] inline Bytes16 LoadUpTo16(const char* text, size_t size) {
  using Unaligned [[gnu::aligned(1), gnu::may_alias]] = Bytes16;
  constexpr uintptr_t kPage = 4096;
  if (reinterpret_cast<uintptr_t>(text) % kPage <= kPage - 16) [[likely]] {
    return *reinterpret_cast<const Unaligned*>(text);
  }
  Bytes16 bytes{};
  std::memcpy(&bytes, text, size < 16 ? size : 16);
  return bytes;
}

/// One bit for each lane of a comparison's result, the first lane lowest.
inline uint32_t LaneMask(Bytes16 lanes) {
#if defined(__SSE2__)
  return static_cast<uint32_t>(_mm_movemask_epi8(reinterpret_cast<__m128i>(lanes)));
#else
  uint32_t mask = 0;
  for (int lane = 0; lane < 16; ++lane) mask |= (lanes[lane] < 0 ? 1U : 0U) << lane;
  return mask;
#endif
}

}  // namespace trough
