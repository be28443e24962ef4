// Allocators. Each is a std::pmr::memory_resource, so it serves Throng's containers and the standard library's alike.
#pragma once

#include <throng/core/detail/arena.hpp>
#include <throng/core/detail/spin_lock.hpp>

#include <cstddef>
#include <memory_resource>

namespace throng {

/// Memory that lasts until it is freed; the default everywhere. It comes from `operator new`,
/// and large blocks ask the system for huge pages. Safe from many threads.
[[nodiscard]] std::pmr::memory_resource* persistent_memory();

/// Memory that lasts for one frame. Allocating moves a pointer, freeing does nothing, and `reset` takes it all back.
/// It keeps its blocks, so a frame no larger than an earlier one never reaches the heap. Safe from many threads.
class FrameMemory final : public std::pmr::memory_resource {
 public:
  /// Its blocks come from `upstream`, which must outlive it.
  explicit FrameMemory(std::pmr::memory_resource* upstream = persistent_memory()) : arena_(upstream) {}

  /// Ends the life of everything allocated so far. No destructor is run.
  void reset();

  /// The same, and gives the blocks back.
  void release();

 private:
  void* do_allocate(std::size_t bytes, std::size_t alignment) override;
  void do_deallocate(void* block, std::size_t bytes, std::size_t alignment) override;
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override;

  detail::SpinLock lock_;
  detail::Arena arena_;
};

}  // namespace throng
