#pragma once

#include <throng/core/memory.hpp>
#include <throng/jobs/detail/access_guard.hpp>
#include <throng/jobs/detail/arguments.hpp>
#include <throng/jobs/detail/buffer.hpp>

#include <cstddef>
#include <initializer_list>
#include <memory_resource>
#include <span>
#include <string_view>
#include <utility>

namespace throng {

struct ContainerOptions {
  /// Shown in messages. It is copied.
  std::string_view name = {};

  /// Where the elements live. It must outlive the container.
  std::pmr::memory_resource* memory = persistent_memory();
};

/// A fixed number of elements that jobs can share safely.
///
/// While a job holds the array, its owner may not write to it, move it or destroy it, and may read it only if no
/// job writes. Each call below checks that. A span or a reference taken earlier is not checked again.
template <class T>
class Array {
 public:
  using value_type = T;

  /// `size` value-initialised elements: numbers start at zero.
  explicit Array(std::size_t size = 0, const ContainerOptions& options = {})
      : guard_("Array", options.name), elements_(options.memory) {
    elements_.resize(size);
  }

  /// A copy of `values`.
  explicit Array(std::span<const T> values, const ContainerOptions& options = {})
      : guard_("Array", options.name), elements_(options.memory) {
    elements_.append(values);
  }
  Array(std::initializer_list<T> values) : Array(std::span<const T>(values)) {}

  Array(const Array& other) : Array(other.span(), {.name = other.guard_.name()}) {}
  Array(Array&& other) noexcept : guard_("Array", other.guard_.name()), elements_(other.take_elements()) {}
  Array& operator=(Array other) {
    guard_.check_write("assign to");
    elements_ = other.take_elements();
    return *this;
  }
  ~Array() { guard_.check_write("destroy"); }

  /// No job can change the size, so these two are always allowed.
  [[nodiscard]] std::size_t size() const { return elements_.size(); }
  [[nodiscard]] bool empty() const { return size() == 0; }

  /// Keeps the elements that still fit, and value-initialises new ones.
  void resize(std::size_t size) {
    guard_.check_write("resize");
    elements_.resize(size);
  }

  /// All elements, checked once. Prefer this to `[]` in a hot loop.
  [[nodiscard]] std::span<T> span() {
    guard_.check_write();
    return elements_.span();
  }
  [[nodiscard]] std::span<const T> span() const {
    guard_.check_read();
    return elements_.span();
  }

  /// An index past the end is misuse.
  [[nodiscard]] T& operator[](std::size_t index) { return detail::element(span(), index, guard_); }
  [[nodiscard]] const T& operator[](std::size_t index) const { return detail::element(span(), index, guard_); }

  [[nodiscard]] T* data() { return span().data(); }
  [[nodiscard]] const T* data() const { return span().data(); }
  [[nodiscard]] T* begin() { return data(); }
  [[nodiscard]] const T* begin() const { return data(); }
  [[nodiscard]] T* end() { return data() + size(); }
  [[nodiscard]] const T* end() const { return data() + size(); }

 private:
  friend struct detail::ContainerAccess;

  [[nodiscard]] const detail::AccessGuard& guard() const { return guard_; }
  [[nodiscard]] std::span<T> job_view() { return elements_.span(); }
  [[nodiscard]] std::span<const T> job_view() const { return elements_.span(); }

  detail::Buffer<T> take_elements() {
    guard_.check_write("move");
    return std::move(elements_);
  }

  detail::AccessGuard guard_;
  detail::Buffer<T> elements_;
};

}  // namespace throng
