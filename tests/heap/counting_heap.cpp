#include "heap/counting_heap.hpp"

#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <new>

namespace throng::test {
namespace {

constinit std::mutex mutex;
constinit HeapUse use{};

void* allocate(std::size_t bytes, std::size_t alignment) {
  void* block = memalign(alignment, std::max<std::size_t>(bytes, 1));
  if (block == nullptr) throw std::bad_alloc();
  const std::scoped_lock locked(mutex);
  ++use.allocations;
  use.live_bytes += malloc_usable_size(block);
  use.peak_bytes = std::max(use.peak_bytes, use.live_bytes);
  return block;
}

void release(void* block) {
  const std::scoped_lock locked(mutex);
  use.live_bytes -= malloc_usable_size(block);
  std::free(block);
}

}  // namespace

HeapUse heap_use() {
  const std::scoped_lock locked(mutex);
  return use;
}

}  // namespace throng::test

// The array and nothrow forms call these.
void* operator new(std::size_t bytes) { return throng::test::allocate(bytes, alignof(std::max_align_t)); }
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return throng::test::allocate(bytes, static_cast<std::size_t>(alignment));
}
void operator delete(void* block) noexcept { throng::test::release(block); }
void operator delete(void* block, std::size_t /*bytes*/) noexcept { throng::test::release(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept { throng::test::release(block); }
void operator delete(void* block, std::size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
  throng::test::release(block);
}
