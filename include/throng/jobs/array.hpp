#pragma once

#include <throng/jobs/container_options.hpp>
#include <throng/jobs/detail/buffer.hpp>
#include <throng/jobs/detail/holders.hpp>
#include <throng/jobs/detail/sequence.hpp>

#include <cstddef>
#include <initializer_list>
#include <span>

namespace throng {

/// Elements whose number no job can change. Jobs get a `std::span`.
///
/// Like every sequence here, it has `span`, `[]`, `front`, `back`, `data`, `begin` and `end`. An index past the end is
/// misuse. Each call is checked against the jobs, so in a hot loop take the `span` once.
template <class T>
class Array : public detail::Sequence<T, detail::Owned<detail::Buffer<T>>> {
 public:
  Array() : Array(0) {}

  /// `size` value-initialised elements: numbers start at zero.
  explicit Array(std::size_t size, const ContainerOptions& options = {}) : Array::Sequence("Array", options) {
    resize(size);
  }

  /// A copy of `values`.
  explicit Array(std::span<const T> values, const ContainerOptions& options = {}) : Array::Sequence("Array", options) {
    this->write().append(values);
  }
  Array(std::initializer_list<T> values) : Array(std::span<const T>(values)) {}

  /// These two are allowed even while a job writes.
  [[nodiscard]] std::size_t size() const { return this->unchecked().size(); }
  [[nodiscard]] bool empty() const { return size() == 0; }

  /// Keeps the elements that still fit, and value-initialises new ones.
  void resize(std::size_t size) { this->write("resize").resize(size); }

 private:
  friend struct detail::ContainerAccess;
  static constexpr bool jobs_keep_size = true;

  [[nodiscard]] std::span<T> job_view() { return this->unchecked().span(); }
  [[nodiscard]] std::span<const T> job_view() const { return this->unchecked().span(); }
};

}  // namespace throng
