#pragma once

#include <throng/core/detail/spin_lock.hpp>
#include <throng/core/memory.hpp>

#include <cstddef>
#include <memory>
#include <memory_resource>
#include <new>
#include <span>
#include <utility>

namespace throng::detail {

class AccessGuard;

[[noreturn]] void report_bad_index(const AccessGuard& container, std::size_t index, std::size_t size);

/// `count * element_size`. A product that no machine could hold is misuse.
[[nodiscard]] std::size_t allocation_size(std::size_t count, std::size_t element_size);

template <class T>
T& element(std::span<T> elements, std::size_t index, const AccessGuard& container) {
  if (index >= elements.size()) [[unlikely]]
    report_bad_index(container, index, elements.size());
  return elements[index];
}

/// The unchecked storage under the containers. Unlike `std::pmr::vector`, it starts on a cache line, holds real
/// `bool`s, takes its memory resource along when it is moved, and can grow without writing to the new elements.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::pmr::memory_resource* memory) : memory_(memory) {}
  Buffer(Buffer&& other) noexcept : memory_(other.memory_) { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer(std::move(other)).swap(*this);
    return *this;
  }
  ~Buffer() {
    clear();
    if (data_ != nullptr) memory_->deallocate(static_cast<void*>(data_), capacity_ * sizeof(T), alignment);
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  [[nodiscard]] std::pmr::memory_resource* memory() const { return memory_; }
  [[nodiscard]] T* data() { return data_; }
  [[nodiscard]] const T* data() const { return data_; }
  [[nodiscard]] std::span<T> span() { return {data_, size_}; }
  [[nodiscard]] std::span<const T> span() const { return {data_, size_}; }
  [[nodiscard]] T& operator[](std::size_t index) { return data_[index]; }
  [[nodiscard]] const T& operator[](std::size_t index) const { return data_[index]; }

  /// Capacity at least doubles, so that growing step by step takes linear time.
  void reserve(std::size_t count) {
    if (count > capacity_) [[unlikely]]
      reallocate(count > 2 * capacity_ ? count : 2 * capacity_);
  }

  void resize(std::size_t count) {
    reserve(count);
    if (count > size_) std::uninitialized_value_construct(data_ + size_, data_ + count);
    set_size(count);
  }

  /// As `resize`, but new numbers and plain structs hold garbage.
  void resize_for_overwrite(std::size_t count) {
    reserve(count);
    if (count > size_) std::uninitialized_default_construct(data_ + size_, data_ + count);
    set_size(count);
  }

  void push_back(T value) {
    reserve(size_ + 1);
    new (static_cast<void*>(data_ + size_)) T(std::move(value));
    ++size_;
  }

  /// `values` must not be part of this buffer.
  void append(std::span<const T> values) {
    reserve(size_ + values.size());
    std::uninitialized_copy_n(values.data(), values.size(), data_ + size_);
    size_ += values.size();
  }

  void clear() { set_size(0); }

 private:
  static constexpr std::size_t alignment = alignof(T) > cache_line ? alignof(T) : cache_line;

  void set_size(std::size_t count) {
    if (count < size_) std::destroy(data_ + count, data_ + size_);
    size_ = count;
  }

  void reallocate(std::size_t capacity) {
    Buffer larger(memory_);
    larger.data_ = static_cast<T*>(memory_->allocate(allocation_size(capacity, sizeof(T)), alignment));
    larger.capacity_ = capacity;
    std::uninitialized_move_n(data_, size_, larger.data_);
    larger.size_ = size_;
    swap(larger);
  }

  void swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
    std::swap(memory_, other.memory_);
  }

  T* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
  std::pmr::memory_resource* memory_ = persistent_memory();
};

}  // namespace throng::detail
