#pragma once

#include <throng/core/detail/arena.hpp>
#include <throng/core/memory.hpp>

#include "jobs/scope.hpp"

#include <array>
#include <cstddef>
#include <memory_resource>
#include <span>

namespace throng::detail {

/// Memory for one step of a build or a search: first from the stack, then from the thread's scratch memory.
/// Only its own thread allocates from it, and not while a later workspace or a loop of that thread is open.
class Workspace final : public std::pmr::memory_resource {
 public:
  Workspace() : scope_(JobScope::current() != nullptr ? JobScope::current()->name() : "proximity") {}

  /// Uninitialised.
  template <class T>
  [[nodiscard]] std::span<T> array(std::size_t count) {
    return {static_cast<T*>(allocate(count * sizeof(T), cache_line)), count};
  }

 private:
  void* do_allocate(std::size_t bytes, std::size_t alignment) override {
    const std::size_t start = align_up(used_, alignment);
    if (start + bytes > stack_.size()) return scope_.scratch()->allocate(bytes, alignment);
    used_ = start + bytes;
    return stack_.data() + start;
  }
  void do_deallocate(void* /*block*/, std::size_t /*bytes*/, std::size_t /*alignment*/) override {}
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  JobScope scope_;
  std::size_t used_ = 0;
  alignas(cache_line) std::array<std::byte, 49152> stack_;
};

}  // namespace throng::detail
