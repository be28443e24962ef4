// The physics' own access to the members of public components that are closed to everyone else.
#pragma once

#include <throng/physics/detail/solver_state.hpp>

namespace throng::detail::physics {

struct SolverStateAccess {
  template <class State>
  static auto& value_of(State& state) {
    return state.value_;
  }
};

/// Returns a reference to the value inside a `SolverState`.
template <class State>
  requires is_solver_state<std::remove_const_t<State>>
auto& unwrap(State& state) {
  return SolverStateAccess::value_of(state);
}

}  // namespace throng::detail::physics
