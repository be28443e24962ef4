// Validates and attaches joints.
#include "physics/joints/joint_definition.hpp"

#include "core/internal/assert.hpp"
#include "physics/broad_phase/proxy.hpp"
#include "physics/joints/joint_constraint.hpp"
#include "physics/solver_state.hpp"

namespace throng::detail::physics {

bool is_valid(const Joint& joint) {
  const auto is_in_world = [](Vec3 v) { return in_range(v, -max_position, max_position); };
  return joint.kind <= JointKind::distance && is_in_world(joint.anchor) && is_in_world(joint.other_anchor) &&
         in_range(length_squared(joint.axis), 1e-12F, huge) && joint.lower <= joint.upper && joint.lower < huge &&
         joint.upper > -huge && in_range(joint.motor_speed, -1e6F, 1e6F) && joint.motor_strength >= 0 &&
         in_range(joint.spring_frequency, 0, 1e6F) && in_range(joint.spring_damping, 0, 1e6F) &&
         is_rotation(unwrap(joint.rest_rotation));
}

void attach(Joint& joint, const RigidTransform& body, const RigidTransform& other) {
  THRONG_ASSERT(is_valid(joint));
  if (std::exchange(joint.attached, true)) return;
  const Vec3 anchor = to_local(other, body.transform_point(joint.anchor));
  unwrap(joint.rest_rotation) = conjugate(other.rotation) * body.rotation;
  joint.loads = {};
  joint.position = 0;
  if (joint.kind != JointKind::distance) {
    joint.other_anchor = anchor;
  } else if (joint.lower == -infinity && joint.upper == infinity) {
    joint.lower = joint.upper = length(anchor - joint.other_anchor);
  }
}

std::uint64_t checksum_of(const Joint& joint, const Checksum& ends) {
  return ends.finish(static_cast<std::uint32_t>(joint.kind), joint.anchor, joint.axis, joint.other_anchor, joint.lower,
                     joint.upper, joint.motor_speed, joint.motor_strength, joint.spring_frequency, joint.bodies_collide,
                     joint.attached, unwrap(joint.rest_rotation));
}

bool is_driven(const Joint& joint) { return JointConstraint::is_driven(joint); }

}  // namespace throng::detail::physics
