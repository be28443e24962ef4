// How a job is given a container. The scheduler checks each against the jobs that already hold that container.
#pragma once

#include <throng/jobs/detail/arguments.hpp>
#include <throng/jobs/detail/callable.hpp>

#include <type_traits>
#include <utility>

namespace throng {

namespace detail {
template <class T>
concept WritableContainer = CheckedContainer<T> && !std::is_const_v<T>;
}

/// The job gets a read-only view: `std::span<const T>` for an `Array<T>`. Any number of readers run together.
template <detail::CheckedContainer Container>
[[nodiscard]] auto reads(const Container& container) {
  return detail::WholeArgument<const Container, true>{{}, &container};
}

/// A temporary would be gone before the job ran.
template <detail::CheckedContainer Container>
void reads(const Container&& container) = delete;

/// A single job gets a writable view: `std::span<T>` for an `Array<T>`.
template <detail::WritableContainer Container>
[[nodiscard]] auto writes(Container& container) {
  return detail::WholeArgument<Container, false>{{}, &container};
}

/// A parallel job gets only its own element, `T&`, or the `std::span<T>` of its own range.
template <detail::WritableContainer Container>
[[nodiscard]] auto writes_each(Container& container) {
  return detail::ElementArgument<Container>{{}, &container};
}

/// Excuses a job or a system from the rule that it captures nothing. No check sees what it captures.
template <class Callable>
[[nodiscard]] detail::Unchecked<Callable> unchecked(Callable callable) {
  return {std::move(callable)};
}

}  // namespace throng
