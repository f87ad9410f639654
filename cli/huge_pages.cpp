#include <sys/mman.h>

#include <cstdlib>
#include <new>

// Large allocations ask for huge pages. Hash tables and sorts touch theirs at random, and would otherwise miss the TLB
// on most accesses and take a fault for every 4 KB.
void* operator new(size_t size) {
  constexpr size_t kHugePage = size_t{2} << 20;
  void* memory = nullptr;
  if (size < kHugePage) {
    memory = std::malloc(size);
  } else if (posix_memalign(&memory, kHugePage, size) == 0) {
    madvise(memory, size, MADV_HUGEPAGE);
  }
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }
