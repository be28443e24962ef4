#pragma once

#include <atomic>
#include <cstddef>
#include <memory_resource>

namespace throng::test {

class CountingResource final : public std::pmr::memory_resource {
 public:
  std::atomic<std::size_t> allocations = 0;
  std::atomic<std::size_t> live_bytes = 0;

 private:
  void* do_allocate(std::size_t bytes, std::size_t alignment) override {
    ++allocations;
    live_bytes += bytes;
    return std::pmr::new_delete_resource()->allocate(bytes, alignment);
  }
  void do_deallocate(void* block, std::size_t bytes, std::size_t alignment) override {
    live_bytes -= bytes;
    std::pmr::new_delete_resource()->deallocate(block, bytes, alignment);
  }
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

}  // namespace throng::test
