#pragma once

#include <cstddef>
#include <memory_resource>

namespace throng::detail {

/// `alignment` is a power of two.
constexpr std::size_t align_up(std::size_t value, std::size_t alignment) {
  return (value + alignment - 1) & ~(alignment - 1);
}

/// A bump allocator for one thread. It keeps its blocks until it is released or destroyed.
class Arena {
  struct Block;

 public:
  /// A point to rewind to. The default is the start.
  struct Mark {
    Block* block = nullptr;
    std::size_t used = 0;
  };

  explicit Arena(std::pmr::memory_resource* upstream) : upstream_(upstream) {}
  ~Arena() { release(); }
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  [[nodiscard]] void* allocate(std::size_t bytes, std::size_t alignment);
  [[nodiscard]] Mark mark() const { return top_; }

  /// Takes back everything allocated since `mark` was made.
  void rewind(Mark mark) { top_ = mark; }

  void release();

 private:
  static constexpr std::size_t first_capacity = std::size_t{64} << 10U;

  std::pmr::memory_resource* upstream_;
  Block* first_ = nullptr;
  Mark top_;

  /// Of the next block, unless one request needs more.
  std::size_t usual_capacity_ = first_capacity;
};

}  // namespace throng::detail
