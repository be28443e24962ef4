#pragma once

#include <type_traits>
#include <utility>

namespace throng::detail {

/// A callable that the user has excused from the rule against captures.
template <class Callable>
struct Unchecked {
  Callable callable;
};

template <class Callable>
inline constexpr bool may_run_as_job = std::is_empty_v<Callable> || std::is_member_object_pointer_v<Callable> ||
                                       std::is_function_v<std::remove_pointer_t<Callable>>;

template <class Callable>
inline constexpr bool may_run_as_job<Unchecked<Callable>> = true;

template <class Callable>
constexpr void require_no_captures() {
  static_assert(may_run_as_job<Callable>,
                "a job must capture nothing: pass its data as arguments, or wrap it in throng::unchecked");
}

template <class Callable>
Callable unwrap(Callable callable) {
  return callable;
}

template <class Callable>
Callable unwrap(Unchecked<Callable> excused) {
  return std::move(excused.callable);
}

template <class Callable>
using Unwrapped = decltype(unwrap(std::declval<Callable>()));

}  // namespace throng::detail
