#pragma once

#include <throng/jobs/container_options.hpp>
#include <throng/jobs/detail/holders.hpp>

#include <memory_resource>
#include <utility>

namespace throng {

namespace detail {

template <class T>
struct CellStorage {
  explicit CellStorage(std::pmr::memory_resource* spare) : spare_memory(spare) {}
  CellStorage(const CellStorage& other, std::pmr::memory_resource* spare) : value(other.value), spare_memory(spare) {}

  [[nodiscard]] std::pmr::memory_resource* memory() const { return spare_memory; }

  T value{};
  std::pmr::memory_resource* spare_memory;
};

}  // namespace detail

/// One value, such as a job's result. Jobs get a `const T&` or a `T&`, and a parallel job can take `reduces(cell,
/// ...)`. The value lives in the cell itself; `options.memory` serves only the partial results of reductions.
template <class T>
class Cell : public detail::Owned<detail::CellStorage<T>> {
 public:
  /// What it holds.
  using value_type = T;

  Cell() : Cell::Owned("Cell", {}) {}

  /// It starts with this value, and without one, value-initialised.
  explicit Cell(T value, const ContainerOptions& options = {}) : Cell::Owned("Cell", options) {
    **this = std::move(value);
  }

  /// The value, checked as any container is.
  [[nodiscard]] T& operator*() { return this->write().value; }
  [[nodiscard]] const T& operator*() const { return this->read().value; }
  [[nodiscard]] T* operator->() { return &**this; }
  [[nodiscard]] const T* operator->() const { return &**this; }

 private:
  friend struct detail::ContainerAccess;

  [[nodiscard]] T& job_view() { return this->unchecked().value; }
  [[nodiscard]] const T& job_view() const { return this->unchecked().value; }
};

}  // namespace throng
