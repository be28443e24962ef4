#pragma once

#include <throng/jobs/container_options.hpp>
#include <throng/jobs/detail/holders.hpp>
#include <throng/jobs/detail/sequence.hpp>

#include <cstddef>
#include <iterator>
#include <memory_resource>
#include <span>
#include <type_traits>

namespace throng {

namespace detail {

template <class T>
struct ForeignElements {
  explicit ForeignElements(std::pmr::memory_resource* spare) : spare_memory(spare) {}

  [[nodiscard]] std::span<T> span() const { return elements; }
  [[nodiscard]] std::size_t size() const { return elements.size(); }
  [[nodiscard]] std::pmr::memory_resource* memory() const { return spare_memory; }

  std::span<T> elements;
  std::pmr::memory_resource* spare_memory;
};

}  // namespace detail

/// Puts memory that you own under the checks, as if it were an `Array`: `CheckedSpan heights(my_vector)`.
///
/// The checks see only what goes through this object, so make one for each block of memory, and leave the block alone
/// while it lives. `options.memory` serves only as spare room for sorting.
template <class T>
class CheckedSpan : public detail::Sequence<T, detail::Owned<detail::ForeignElements<T>>> {
 public:
  /// The elements must outlive it.
  explicit CheckedSpan(std::span<T> elements, const ContainerOptions& options = {})
      : CheckedSpan::Sequence("CheckedSpan", options) {
    this->write().elements = elements;
  }

  /// A second object over the same memory would hide races from the first.
  CheckedSpan(const CheckedSpan&) = delete;
  CheckedSpan& operator=(const CheckedSpan&) = delete;
  ~CheckedSpan() = default;

  /// These two are allowed even while a job writes.
  [[nodiscard]] std::size_t size() const { return this->unchecked().size(); }
  [[nodiscard]] bool empty() const { return size() == 0; }

 private:
  friend struct detail::ContainerAccess;
  static constexpr bool jobs_keep_size = true;

  [[nodiscard]] std::span<T> job_view() { return this->unchecked().span(); }
  [[nodiscard]] std::span<const T> job_view() const { return this->unchecked().span(); }
};

/// So that the type of the elements need not be named.
template <class Range>
CheckedSpan(Range& range, const ContainerOptions& = {})
    -> CheckedSpan<std::remove_pointer_t<decltype(std::data(range))>>;

/// The same for a span.
template <class T, std::size_t Extent>
CheckedSpan(std::span<T, Extent>&&, const ContainerOptions& = {}) -> CheckedSpan<T>;

}  // namespace throng
