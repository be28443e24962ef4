// Validates bones, and computes their bodies and joints.
#include "physics/ragdoll/ragdoll_plan.hpp"

#include <throng/physics/step.hpp>

#include "physics/broad_phase/proxy.hpp"
#include "physics/joints/joint_definition.hpp"
#include "physics/narrow_phase/collide_shapes.hpp"

#include <fmt/core.h>

namespace throng::detail::physics {
namespace {

Shape shape_of(const Bone& bone) {
  return bone.shape.value_or(Shape::capsule(bone.radius, length(bone.to - bone.from) + 2 * bone.radius));
}

float mass_of(const Bone& bone, float density) {
  return bone.mass != 0 ? bone.mass : density * shape_of(bone).volume();
}

/// Returns the torque that holds a bone level about its joint in the Earth's gravity, in newton metres.
float holding_torque(const Bone& bone, float density) {
  const float arm = std::max(length(bone.to - bone.from), min_component(shape_of(bone).size)) / 2;
  return mass_of(bone, density) * length(PhysicsSettings().gravity) * arm;
}

Result<void> check_bone(const Bone& bone, std::size_t index, float density) {
  if (index > 0 && bone.parent >= index) return failure("its parent must be an earlier bone");
  if (!in_range(bone.from, -max_shape_size, max_shape_size) || !in_range(bone.to, -max_shape_size, max_shape_size))
    return failure("its end points must be within 1,000 km of the origin");
  if (!is_rotation(bone.rotation)) return failure("its rotation must be a unit quaternion");
  const Shape shape = shape_of(bone);
  if (const Result<void> checked = shape.check(); !checked) return checked;
  if (is_surface(shape.kind)) return failure("its shape must be one that a dynamic body can have");
  if (bone.mass != 0 && !in_range(bone.mass, min_body_mass, max_body_mass))
    return failure("its mass must be 0, or from 1e-9 to 1e15 kg");
  if (!in_range(mass_of(bone, density), min_body_mass, max_body_mass))
    return failure("the collider's density must give it a mass from 1e-9 to 1e15 kg");
  if (index == 0) return {};
  if (bone.joint > JointKind::hinge) return failure("its joint must be a ball, a hinge or fixed");
  if (bone.joint == JointKind::hinge && bone.axis == Vec3(0)) return failure("a hinge needs an axis");
  const Vec3 axis = bone.axis != Vec3(0) ? bone.axis : Vec3(0, 1, 0);
  if (!is_valid(Joint{.axis = axis, .lower = bone.lower, .upper = bone.upper, .swing_limit = bone.swing_limit}))
    return failure("its axis must be finite, its lower limit not above the upper, and its swing limit not negative");
  return {};
}

/// Checks what all bones have in common.
Result<void> check_shared_properties(const RagdollDefinition& definition) {
  const Collider& collider = definition.collider;
  if (!in_range(collider.friction, 0, 1e6F) || !in_range(collider.rolling_resistance, 0, 1e6F) ||
      !in_range(collider.restitution, 0, 1))
    return failure(
        "a ragdoll's friction and rolling resistance must be from 0 to 1e6, and its restitution from 0 to 1");
  const RigidBody& body = definition.body;
  if (!in_range(body.linear_damping, 0, huge) || !in_range(body.angular_damping, 0, huge) ||
      !in_range(body.gravity_scale, -1e6F, 1e6F) || !is_bounded(body.velocity) || !is_bounded(body.angular_velocity))
    return failure("a ragdoll's velocities, gravity scale and damping must be finite, and its damping not negative");
  if (!in_range(definition.joint_friction, 0, 1e6F)) return failure("a ragdoll's joint friction must be from 0 to 1e6");
  return {};
}

Result<void> check_definition(const RagdollDefinition& definition) {
  const std::vector<Bone>& bones = definition.bones;
  if (bones.empty() || bones.size() > max_ragdoll_bones)
    return failure(fmt::format("a ragdoll needs 1 to {} bones, and has {}", max_ragdoll_bones, bones.size()));
  for (std::size_t i = 0; i < bones.size(); ++i) {
    if (const Result<void> checked = check_bone(bones[i], i, definition.collider.density); !checked)
      return failure(fmt::format("bone {}: {}", i, checked.error().message));
  }
  return check_shared_properties(definition);
}

/// Returns the shortest rotation that takes the y axis to a unit vector. Near -y, where that is ill-conditioned, it
/// first makes half a turn about x.
Quat turning_y_to(Vec3 direction) {
  if (direction.y < -0.99F) return turning_y_to(-direction) * Quat(0, Vec3(1, 0, 0));
  return normalized(Quat(1 + direction.y, cross(Vec3(0, 1, 0), direction)));
}

/// Returns the body of a bone in the rest pose. `earlier` has the bodies of the bones before it.
RagdollPlan::Body body_of(const RagdollDefinition& definition, std::span<const RagdollPlan::Body> earlier) {
  const Bone& bone = definition.bones[earlier.size()];
  const Quat axes = normalized(bone.rotation);
  const Quat in_bone = turning_y_to(normalize_or(inverse_rotate(axes, bone.to - bone.from), Vec3(0, 1, 0)));
  const RigidTransform pose{0.5F * (bone.from + bone.to), axes * in_bone};
  RagdollPlan::Body body{bone.parent,
                         definition.collider,
                         definition.body,
                         pose,
                         {},
                         {{}, to_local(pose, bone.from), conjugate(in_bone), axes}};
  body.collider.shape = shape_of(bone);
  body.body.mass = bone.mass;
  if (earlier.empty()) return body;

  body.part.rest_rotation = conjugate(normalized(definition.bones[bone.parent].rotation)) * axes;
  body.joint = {.kind = bone.joint,
                .anchor = body.part.bone_position,
                .axis = inverse_rotate(pose.rotation, normalize_or(bone.axis, rotate(pose.rotation, Vec3(0, 1, 0)))),
                .lower = bone.lower,
                .upper = bone.upper,
                .motor_strength = definition.joint_friction * holding_torque(bone, definition.collider.density),
                .swing_limit = bone.swing_limit};
  attach(body.joint, pose, earlier[bone.parent].pose);
  return body;
}

void find_overlaps(RagdollPlan& plan) {
  std::vector<TransformedShape> shapes;
  std::vector<Box> bounds;
  Scratch scratch;
  for (std::uint32_t i = 0; i < plan.bodies.size(); ++i) {
    const RagdollPlan::Body& body = plan.bodies[i];
    shapes.push_back(TransformedShape::of(body.collider.shape, body.pose));
    bounds.push_back(shapes[i].bounds());
    for (std::uint32_t earlier = 0; earlier < i; ++earlier) {
      if (earlier != body.parent && bounds[i].overlaps(bounds[earlier]) && overlap(shapes[earlier], shapes[i], scratch))
        plan.overlaps.emplace_back(i, earlier);
    }
  }
}

/// Moves the bodies from the rest pose to `pose` at `placement`, by forward kinematics.
void place_bodies(std::span<RagdollPlan::Body> bodies, const RigidTransform& placement, std::span<const Quat> pose) {
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    RagdollPlan::Body& body = bodies[i];
    const Vec3 origin = i == 0 ? placement.transform_point(body.pose.transform_point(body.part.bone_position))
                               : bodies[body.parent].pose.transform_point(body.joint.other_anchor);
    const Quat parent_axes =
        i == 0 ? placement.rotation : bodies[body.parent].pose.rotation * bodies[body.parent].part.bone_rotation;
    const Quat axes = parent_axes * (pose.empty() ? body.part.rest_rotation : pose[i]);
    const Quat rotation = normalized(axes * conjugate(body.part.bone_rotation));
    body.pose = {origin - rotate(rotation, body.part.bone_position), rotation};
  }
}

}  // namespace

Result<void> check_pose(std::span<const Quat> pose, std::size_t bone_count) {
  if (pose.size() != bone_count)
    return failure(fmt::format("the pose has {} rotations, but the ragdoll has {} bones", pose.size(), bone_count));
  for (std::size_t i = 0; i < pose.size(); ++i) {
    if (!is_rotation(pose[i])) return failure(fmt::format("rotation {} of the pose must be a unit quaternion", i));
  }
  return {};
}

Result<RagdollPlan> RagdollPlan::of(const RagdollDefinition& definition, const RigidTransform& placement,
                                    std::span<const Quat> pose) {
  Result<void> checked = check_definition(definition);
  if (checked && !pose.empty()) checked = check_pose(pose, definition.bones.size());
  if (!checked) return failure(checked.error().message);
  if (!in_range(placement.position, -max_position, max_position) || !is_rotation(placement.rotation))
    return failure("a ragdoll's placement must have a rotation, and lie within 1e9 m of the origin");

  RagdollPlan plan;
  while (plan.bodies.size() < definition.bones.size()) plan.bodies.push_back(body_of(definition, plan.bodies));
  find_overlaps(plan);
  place_bodies(plan.bodies, {placement.position, normalized(placement.rotation)}, pose);
  return plan;
}

}  // namespace throng::detail::physics
