// The physics' own access to the solver state in public components, which is closed to everyone else.
#pragma once

#include <throng/physics/detail/solver_state.hpp>

namespace throng::detail::physics {

struct OpaqueAccess {
  template <class Holder>
  static auto& value_of(Holder& holder) {
    return holder.value_;
  }
};

/// Returns a reference to the solver state of a `RigidBody`, a `Joint` or a `Character`.
template <class Component>
auto& solver_state_of(Component& component) {
  return OpaqueAccess::value_of(component.solver_state);
}

}  // namespace throng::detail::physics
