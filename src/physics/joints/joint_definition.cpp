// Validates, attaches and breaks joints.
#include "physics/joints/joint_definition.hpp"

#include "core/internal/assert.hpp"
#include "physics/broad_phase/proxy.hpp"
#include "physics/solver_state.hpp"

#include <algorithm>
#include <atomic>
#include <vector>

namespace throng::detail::physics {
namespace {

/// The greatest speed, frequency or damping ratio of a joint.
constexpr float max_joint_rate = 1e6F;

bool is_valid_drive(const JointDrive& drive) {
  return in_range(drive.frequency, 0, max_joint_rate) && in_range(drive.damping, 0, max_joint_rate) &&
         drive.strength >= 0 && in_range(drive.target, -max_position, max_position) &&
         is_rotation(drive.target_rotation);
}

bool is_overloaded(const JointLink& link) {
  const Joint& joint = *link.joint;
  return (link.traits.features & joint_feature::breaking) != 0 &&
         (length_squared(joint.force) > square(joint.break_force) ||
          length_squared(joint.torque) > square(joint.break_torque));
}

}  // namespace

JointTraits JointTraits::of(const Joint& joint) {
  const auto bit_if = [](bool condition, std::uint8_t bit) { return condition ? unsigned{bit} : 0U; };
  const unsigned breaking =
      bit_if(std::min(joint.break_force, joint.break_torque) < unlimited, joint_feature::breaking);
  const unsigned loads = bit_if(has_position_limit(joint) || has_swing_limit(joint), joint_feature::limits) |
                         bit_if(joint.motor_strength > 0, joint_feature::motor) |
                         bit_if(joint.drive.frequency > 0, joint_feature::drive);
  const auto features = static_cast<std::uint8_t>(loads | breaking);
  switch (joint.kind) {
    case JointKind::fixed: return {JointLayout::fixed, static_cast<std::uint8_t>(joint_feature::limits | breaking)};
    case JointKind::ball: return {loads != 0 ? JointLayout::ball : JointLayout::point, features};
    case JointKind::hinge: return {loads != 0 ? JointLayout::hinge : JointLayout::axle, features};
    case JointKind::slider: return {JointLayout::slider, features};
    case JointKind::distance: return {JointLayout::distance, features};
    case JointKind::filter: break;
  }
  return {JointLayout::none, 0};
}

float unwrapped_angle(float angle, float middle) {
  return angle - 2 * pi * std::floor((angle - middle + pi) / (2 * pi));
}

bool is_valid(const Joint& joint) {
  const auto is_in_world = [](Vec3 v) { return in_range(v, -max_position, max_position); };
  const bool has_valid_frame = is_in_world(joint.anchor) && is_in_world(joint.other_anchor) &&
                               in_range(length_squared(joint.axis), 1e-12F, huge) && is_rotation(joint.rest_rotation);
  const bool has_valid_limits = joint.lower <= joint.upper && joint.lower < huge && joint.upper > -huge &&
                                joint.swing_limit >= 0 && in_range(joint.spring_frequency, 0, max_joint_rate) &&
                                in_range(joint.spring_damping, 0, max_joint_rate);
  const bool has_valid_motor = in_range(joint.motor_speed, -max_joint_rate, max_joint_rate) &&
                               in_range(joint.motor_velocity, -max_joint_rate, max_joint_rate) &&
                               joint.motor_strength >= 0;
  return joint.kind <= JointKind::filter && has_valid_frame && has_valid_limits && has_valid_motor &&
         is_valid_drive(joint.drive) && joint.break_force >= 0 && joint.break_torque >= 0;
}

void attach(Joint& joint, const RigidTransform& body, const RigidTransform& other) {
  THRONG_ASSERT(is_valid(joint));
  if (joint.attached) return;
  joint.attached = true;
  const Vec3 anchor = glm::clamp(to_local(other, body.transform_point(joint.anchor)), -max_position, max_position);
  joint.rest_rotation = conjugate(other.rotation) * body.rotation;
  solver_state_of(joint).loads = {};
  joint.force = joint.torque = Vec3(0);
  joint.position = 0;
  if (joint.kind != JointKind::distance) {
    joint.other_anchor = anchor;
  } else if (!has_position_limit(joint) && joint.drive.frequency == 0) {
    joint.lower = joint.upper = length(anchor - joint.other_anchor);
  }
}

std::uint64_t checksum_of(const Joint& joint, const Checksum& ends) {
  const std::uint64_t basic =
      ends.finish(static_cast<std::uint32_t>(joint.kind), joint.anchor, joint.axis, joint.other_anchor, joint.lower,
                  joint.upper, joint.motor_speed, joint.motor_strength, joint.spring_frequency, joint.bodies_collide,
                  joint.attached, joint.rest_rotation);
  const JointDrive& drive = joint.drive;
  if (joint.swing_limit == unlimited && joint.motor_velocity == Vec3(0) && drive == JointDrive{} &&
      joint.break_force == unlimited && joint.break_torque == unlimited)
    return basic;
  return Checksum::of(basic, joint.swing_limit, joint.motor_velocity, drive.frequency, drive.damping, drive.strength,
                      drive.target, drive.target_rotation, joint.break_force, joint.break_torque);
}

bool is_driven(const Joint& joint) {
  if (joint.motor_strength == 0 || joint.kind == JointKind::fixed || joint.kind == JointKind::filter) return false;
  const auto& loads = solver_state_of(joint).loads;
  const float stall_load = 0.99F * joint.motor_strength;
  if (joint.kind != JointKind::ball) return joint.motor_speed != 0 && std::abs(loads[joint_load::motor]) < stall_load;
  const Vec3 torque(loads[joint_load::ball_motor], loads[joint_load::ball_motor + 1],
                    loads[joint_load::ball_motor + 2]);
  return joint.motor_velocity != Vec3(0) && length(torque) < stall_load;
}

std::vector<JointBreakEvent> find_broken_joints(Scheduler& scheduler, std::span<const JointLink> links) {
  std::atomic<bool> has_any_broken = false;
  scheduler.run_parallel({.name = "find broken joints", .count = links.size(), .batch = 1024}, [&](IndexRange range) {
    if (std::ranges::any_of(links.subspan(range.begin, range.size()), is_overloaded)) has_any_broken = true;
  });
  if (!has_any_broken) return {};

  std::vector<JointBreakEvent> events;
  for (const JointLink& link : links) {
    const Joint& joint = *link.joint;
    if (is_overloaded(link))
      events.push_back({link.entity, joint.body ? joint.body : link.entity, joint.other, joint.force, joint.torque});
  }
  return events;
}

}  // namespace throng::detail::physics
