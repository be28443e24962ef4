#pragma once

#include <throng/core/math.hpp>
#include <throng/ecs/describe.hpp>
#include <throng/ecs/entity.hpp>

#include <array>
#include <cstdint>

namespace throng {

/// What a joint leaves free. A fixed one leaves nothing.
enum class JointKind : std::uint8_t {
  fixed,

  /// It turns freely about the anchor.
  ball,

  /// It turns about the axis through the anchor.
  hinge,

  /// It moves along the axis, and does not turn.
  slider,

  /// The two anchors keep their distance.
  distance
};
THRONG_DESCRIBE_ENUM(JointKind, "throng.JointKind", fixed, ball, hinge, slider, distance);

/// Ties two entities with colliders together, as they stand at its first step. It may be on any entity.
/// It does nothing while either of them is dead or disabled.
struct Joint {
  /// What it leaves free.
  JointKind kind = JointKind::fixed;

  /// Null for the entity that has the joint.
  Entity body = {};

  /// Null for the world.
  Entity other = {};

  /// From the body's position, along its axes, in metres.
  Vec3 anchor{0};
  Vec3 axis{0, 1, 0};

  /// The same for `other`. Give it for a distance joint. The other kinds work it out at their first step.
  Vec3 other_anchor{0};

  /// The limits of `position`. A hinge without any gives it from -π to π. A distance joint with neither takes its first
  /// length for both; with only the upper, it is a rope.
  float lower = -unlimited;
  float upper = unlimited;

  /// The motor drives `position` at this rate, with at most so much torque or force. At a rate of 0 it is a brake.
  float motor_speed = 0;
  float motor_strength = 0;

  /// If not 0, the limits give like a spring of so many hertz. A damping of 1 is the least that does not overshoot.
  float spring_frequency = 0;
  float spring_damping = 0.5F;

  /// Otherwise its two ends pass through each other.
  bool bodies_collide = false;

  // The rest is kept by the steps.

  /// How far the body has turned about a hinge, in radians, or moved along a slider. For a distance joint, its length.
  float position = 0;

  /// What the joint applied to the body, along the world's axes. The torque is about the anchor.
  Vec3 force{0};
  Vec3 torque{0};

  /// Clear it to tie the two again as they then stand.
  bool attached = false;

  /// The body's rotation, as seen from `other`, at that moment.
  Quat rest_rotation{1, Vec3(0)};

  /// What the solver starts its next step from. It is of no use to anything else.
  std::array<float, 9> loads{};
};
THRONG_DESCRIBE(Joint, "throng.Joint", kind, body, other, anchor, axis, other_anchor, lower, upper, motor_speed,
                motor_strength, spring_frequency, spring_damping, bodies_collide, position, force, torque, attached,
                rest_rotation, loads);

}  // namespace throng
