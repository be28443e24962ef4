// A job stores one argument object for each parameter of its callable. The argument names the container that it
// claims, and `bind` gives the value that one batch passes on: for one index, for a range, or for a whole single job.
#pragma once

#include <throng/jobs/detail/job_descriptor.hpp>

#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

namespace throng::detail {

/// Containers befriend this to hand their unchecked views to jobs.
struct ContainerAccess {
  template <class Container>
  static auto guard(const Container& container) -> decltype(&container.guard()) {
    return &container.guard();
  }

  /// A read-only view for a const container, else a writable one.
  template <class Container>
  static auto view(Container& container) {
    return container.job_view();
  }
};

template <class T>
concept CheckedContainer = requires(const T& container) { ContainerAccess::guard(container); };

/// The base of every argument type. Each hides the members that differ.
struct Argument {
  static constexpr bool suits_single = true;
  static constexpr bool suits_parallel = true;

  [[nodiscard]] static Claim claim() { return {}; }
};

/// Gives every index the same view.
template <class View>
struct SharedBinding {
  View view;

  View& whole() { return view; }
  View& at(std::size_t /*index*/) { return view; }
  View& in(IndexRange /*range*/) { return view; }
};

/// Gives each index only its own element.
template <class T>
struct ElementBinding {
  T* elements;

  [[nodiscard]] T& at(std::size_t index) const { return elements[index]; }
  [[nodiscard]] std::span<T> in(IndexRange range) const { return {elements + range.begin, range.size()}; }
};

/// A single job may consume a value; the batches of a parallel one share it.
template <class T>
struct ValueBinding {
  T* value;

  [[nodiscard]] T&& whole() const { return std::move(*value); }
  [[nodiscard]] const T& at(std::size_t /*index*/) const { return *value; }
  [[nodiscard]] const T& in(IndexRange /*range*/) const { return *value; }
};

template <class T>
struct ValueArgument : Argument {
  T value;

  ValueBinding<T> bind(Batch /*batch*/) { return {&value}; }
};

/// The whole container, which is read if `Container` is const and else written.
template <class Container, bool SuitsParallel>
struct WholeArgument : Argument {
  static constexpr bool suits_parallel = SuitsParallel;

  Container* container;

  [[nodiscard]] Claim claim() const { return {ContainerAccess::guard(*container), !std::is_const_v<Container>}; }
  [[nodiscard]] auto bind(Batch /*batch*/) const {
    return SharedBinding<decltype(ContainerAccess::view(*container))>{ContainerAccess::view(*container)};
  }
};

template <class Container>
struct ElementArgument : Argument {
  static constexpr bool suits_single = false;

  Container* container;

  [[nodiscard]] Claim claim() const { return {ContainerAccess::guard(*container), true, container->size()}; }
  [[nodiscard]] auto bind(Batch /*batch*/) const {
    return ElementBinding<typename Container::value_type>{ContainerAccess::view(*container).data()};
  }
};

/// Passes an argument object through, and wraps anything else as a value.
template <class T>
auto to_argument(T&& given) {
  using Plain = std::decay_t<T>;
  static_assert(!CheckedContainer<Plain> || !std::is_lvalue_reference_v<T>,
                "pass a container to a job as reads(container) or writes(container)");
  if constexpr (std::is_base_of_v<Argument, Plain>) {
    return Plain(std::forward<T>(given));
  } else {
    return ValueArgument<Plain>{{}, std::forward<T>(given)};
  }
}

template <class T>
using ArgumentFor = decltype(to_argument(std::declval<T>()));

}  // namespace throng::detail
