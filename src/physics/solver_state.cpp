// The members of the public components that read or write their solver state.
#include "physics/solver_state.hpp"

#include <throng/physics/body.hpp>
#include <throng/physics/character.hpp>

namespace throng {

using detail::physics::solver_state_of;

bool RigidBody::is_asleep() const {
  // A file of release 1.0 has the key, but not the flag. A client is sent the flag, and computes the key later.
  return solver_state_of(*this).asleep || solver_state_of(*this).sleep_key != 0;
}

void RigidBody::sleep() {
  velocity = angular_velocity = Vec3(0);
  force = impulse = {};
  solver_state_of(*this).sleep_key = 0;
  solver_state_of(*this).asleep = true;
}

void RigidBody::wake() { solver_state_of(*this) = {.last_pose = solver_state_of(*this).last_pose}; }

void RigidBody::teleport() { solver_state_of(*this).last_pose = detail::physics::BodySolverState().last_pose; }

bool Character::is_grounded() const { return solver_state_of(*this).has_footing || static_cast<bool>(ground); }

}  // namespace throng
