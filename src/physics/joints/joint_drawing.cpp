// Draws joints as debug lines.
#include "physics/joints/joint_drawing.hpp"

#include <throng/core/trig.hpp>

#include "physics/joints/joint_definition.hpp"
#include "physics/math.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

constexpr Colour joint_colour{230, 110, 255};
constexpr Colour limit_colour{255, 160, 60};
constexpr Colour target_colour{80, 230, 230};

/// The radius of the arcs and the cones, in metres.
constexpr float gauge_radius = 0.25F;

/// Draws the parts of one joint that show its free degrees of freedom.
class JointGauges {
 public:
  JointGauges(const Joint& joint, const RigidTransform& body, const RigidTransform& other, const DebugDraw& draw)
      : joint_(joint),
        draw_(draw),
        axis_(glm::normalize(joint.axis)),
        rotation_(body.rotation),
        rest_(other.rotation * normalized(joint.rest_rotation)),
        anchor_(body.transform_point(joint.anchor)),
        other_anchor_(other.transform_point(joint.other_anchor)) {}

  void draw_axis() const { draw_.arrow(anchor_, anchor_ + rotate(rotation_, axis_) * 0.5F, joint_colour); }

  /// Draws the sector between the limits of a hinge or of a twist, and a needle at the current angle.
  void draw_angle_limits() const {
    if (!has_position_limit(joint_)) return;
    constexpr int segments = 16;
    const float angle = current_angle();
    const float first = std::max(joint_.lower, angle - 2 * pi);
    const float last = std::min(joint_.upper, angle + 2 * pi);
    const auto segment_end = [&](int i) { return on_dial(first + (last - first) * static_cast<float>(i) / segments); };
    for (int i = 0; i < segments && first < last; ++i) draw_.line(segment_end(i), segment_end(i + 1), limit_colour);
    for (const float limit : {joint_.lower, joint_.upper}) {
      if (std::abs(limit - angle) <= 2 * pi) draw_.line(anchor_, on_dial(limit), limit_colour);
    }
    draw_.line(anchor_, on_dial(angle), joint_colour);
  }

  void draw_cone() const {
    if (!has_swing_limit(joint_)) return;
    const Vec3 axis = rotate(rest_, axis_);
    const trig::SinCos half_angle = trig::sin_cos(joint_.swing_limit);
    const Vec3 centre = anchor_ + axis * (gauge_radius * half_angle.cos);
    const float radius = gauge_radius * half_angle.sin;
    draw_.circle(centre, axis, radius, limit_colour);
    const Vec3 side = rotate(rest_, perpendicular(axis_));
    for (const Vec3 outward : {side, -side, cross(axis, side), cross(side, axis)})
      draw_.line(anchor_, centre + outward * radius, limit_colour);
  }

  void draw_angular_target() const {
    if (joint_.drive.frequency == 0) return;
    const Vec3 target = joint_.kind == JointKind::hinge
                            ? on_dial(joint_.drive.target)
                            : anchor_ + rotate(rest_ * normalized(joint_.drive.target_rotation), axis_) * gauge_radius;
    draw_.line(anchor_, target, target_colour);
  }

  /// Marks the limits and the target of a slider or a distance joint, on the line that its anchor moves along.
  void draw_travel() const {
    const Vec3 direction =
        joint_.kind == JointKind::slider ? rotate(rest_, axis_) : normalize_or(anchor_ - other_anchor_, Vec3(0, 1, 0));
    for (const float limit : {joint_.lower, joint_.upper}) {
      if (std::abs(limit) >= huge) continue;
      draw_.line(anchor_, other_anchor_ + direction * limit, limit_colour);
      draw_.circle(other_anchor_ + direction * limit, direction, gauge_radius / 4, limit_colour);
    }
    if (joint_.drive.frequency > 0)
      draw_.cross(other_anchor_ + direction * joint_.drive.target, gauge_radius / 4, target_colour);
  }

 private:
  [[nodiscard]] float current_angle() const {
    const Quat relative = conjugate(rest_) * rotation_;
    const float angle = 2 * trig::atan2(dot(vector_part(relative), axis_), relative.w);
    return unwrapped_angle(angle, in_range(joint_.position, -huge, huge) ? joint_.position : 0);
  }

  [[nodiscard]] Vec3 on_dial(float angle) const {
    return anchor_ + rotate(rest_ * axis_angle(axis_, angle), perpendicular(axis_)) * gauge_radius;
  }

  const Joint& joint_;
  const DebugDraw& draw_;

  /// The unit axis in the body's local space.
  Vec3 axis_;

  // These are in world space. `rest_` is the rotation that the body would have in its rest pose.
  Quat rotation_;
  Quat rest_;
  Vec3 anchor_;
  Vec3 other_anchor_;
};

}  // namespace

void draw_joint(Joint joint, const RigidTransform& body, const RigidTransform& other, const DebugDraw& draw) {
  if (!is_valid(joint) || joint.kind == JointKind::filter) return;
  attach(joint, body, other);
  const Vec3 anchor = body.transform_point(joint.anchor);
  const Vec3 other_anchor = other.transform_point(joint.other_anchor);
  draw.cross(anchor, 0.1F, joint_colour);
  draw.line(body.position, anchor, joint_colour);
  draw.line(anchor, other_anchor, joint_colour);
  if (joint.other) draw.line(other_anchor, other.position, joint_colour);

  const JointGauges gauges(joint, body, other, draw);
  if (joint.kind == JointKind::hinge || joint.kind == JointKind::slider || has_swing_limit(joint)) gauges.draw_axis();
  if (joint.kind == JointKind::slider || joint.kind == JointKind::distance) gauges.draw_travel();
  if (joint.kind != JointKind::hinge && joint.kind != JointKind::ball) return;
  gauges.draw_angle_limits();
  gauges.draw_cone();
  gauges.draw_angular_target();
}

}  // namespace throng::detail::physics
