#include "physics/joint_rows.hpp"

#include <throng/core/trig.hpp>

#include <algorithm>

namespace throng::detail::physics {
namespace {

constexpr std::array<Vec3, 3> world_axes{Vec3(1, 0, 0), Vec3(0, 1, 0), Vec3(0, 0, 1)};

Quat rotation_now(const JointEnd& end) {
  return rotation_by(at_most(end.mover.basis * end.travel->angular, 1e3F)) * end.pose.rotation;
}

/// From the end's centre to a point that is given in its own space.
Vec3 lever_of(const JointEnd& end, const Quat& rotation, Vec3 point) {
  return turned(rotation, point - into(end.pose, end.mover.centre));
}

/// The equal angle that is within half a turn of `middle`.
float unwrapped(float angle, float middle) { return angle - 2 * pi * std::floor((angle - middle + pi) / (2 * pi)); }

/// Where a hinge's limits leave room for more than a turn, it has to count its turns.
float likely_angle(const Joint& joint) {
  if (joint.upper - joint.lower < 2 * pi) return (joint.lower + joint.upper) / 2;
  const bool has_limit = joint.lower > -infinite || joint.upper < infinite;
  return has_limit && lies_within(joint.position, -1e6F, 1e6F) ? joint.position : 0;
}

}  // namespace

JointRows::JointRows(Joint& joint, const JointEnd& other, const JointEnd& body, float substep)
    : joint_(&joint),
      other_(other),
      body_(body),
      substep_(substep),
      softness_(Softness::of(0.25F / substep, 2, substep)),
      limit_softness_(joint.spring_frequency > 0 ? Softness::of(joint.spring_frequency, joint.spring_damping, substep)
                                                 : softness_) {
  std::ranges::transform(joint.loads, impulses_.begin(),
                         [&](float load) { return lies_within(load, -huge, huge) ? load * substep : 0; });
}

JointRows::Stance JointRows::stance() const {
  const Quat rotation = rotation_now(body_);
  const Quat other_rotation = rotation_now(other_);
  const Vec3 other_centre = (other_.mover.centre - body_.mover.centre) + (other_.travel->linear - body_.travel->linear);
  return {lever_of(body_, rotation, joint_->anchor),
          other_centre + lever_of(other_, other_rotation, joint_->other_anchor), other_centre, rotation,
          other_rotation * unit(joint_->rest_rotation)};
}

JointRows::Row JointRows::push_row(const Stance& now, Vec3 direction, Vec3 point_of_other) const {
  return {direction,
          other_.mover.basis.transposed_times(cross(point_of_other - now.other_centre, direction)),
          body_.mover.basis.transposed_times(cross(now.anchor, direction)),
          Vec3(0),
          dot(now.anchor - now.other_anchor, direction),
          0};
}

JointRows::Row JointRows::turn_row(Vec3 axis, float error) const {
  return {Vec3(0), other_.mover.basis.transposed_times(axis), body_.mover.basis.transposed_times(axis), axis, error, 0};
}

float JointRows::coupling(const Row& one, const Row& other) const {
  return dot(one.linear, other.linear) * (other_.mover.inverse_mass + body_.mover.inverse_mass) +
         dot(one.on_other, other.on_other) * other_.mover.spin_weight +
         dot(one.on_body, other.on_body) * body_.mover.spin_weight;
}

JointRows::Row JointRows::made_orthogonal(Row row) const {
  const float whole = coupling(row, row);
  for (const Row& earlier : std::span(rows_).first(row_count_)) {
    const float share = coupling(row, earlier) * earlier.mass;
    row = {row.linear - earlier.linear * share,   row.on_other - earlier.on_other * share,
           row.on_body - earlier.on_body * share, row.torque - earlier.torque * share,
           row.error - earlier.error * share,     0};
  }
  const float left = coupling(row, row);
  row.mass = left > std::max(1e-7F * whole, 1e-30F) ? 1 / left : 0;
  return row;
}

void JointRows::hold(const Row& row) {
  rows_[row_count_] = made_orthogonal(row);
  ++row_count_;
}

void JointRows::hold_point(const Stance& now) {
  for (const Vec3 axis : world_axes) hold(push_row(now, axis, now.other_anchor));
}

void JointRows::hold_rotation(const Stance& now) {
  const Quat stray = now.rotation * reversed(now.rest);
  const Vec3 angles = vector_part(stray) * (stray.w < 0 ? -2.0F : 2.0F);
  for (const Vec3 axis : world_axes) hold(turn_row(axis, dot(angles, axis)));
}

void JointRows::leave_free(const Row& row) {
  free_ = made_orthogonal(row);
  free_.error = row.error;
}

void JointRows::aim_hinge(const Stance& now, Vec3 axis) {
  const Vec3 pin = turned(now.rotation, axis);
  for (const Vec3 own : {perpendicular(axis), cross(axis, perpendicular(axis))}) {
    const Vec3 across = turned(now.rest, own);
    hold(turn_row(cross(pin, across), dot(pin, across)));
  }
  hold_point(now);
  const Quat turn = reversed(now.rest) * now.rotation;
  const float angle = 2 * trig::atan2(dot(vector_part(turn), axis), turn.w);
  leave_free(turn_row(pin, unwrapped(angle, likely_angle(*joint_))));
}

void JointRows::aim() {
  const Stance now = stance();
  const Vec3 axis = glm::normalize(joint_->axis);
  row_count_ = 0;
  switch (joint_->kind) {
    case JointKind::fixed: hold_rotation(now); return hold_point(now);
    case JointKind::ball: return hold_point(now);
    case JointKind::hinge: return aim_hinge(now, axis);
    case JointKind::slider:
      hold_rotation(now);
      for (const Vec3 own : {perpendicular(axis), cross(axis, perpendicular(axis))})
        hold(push_row(now, turned(now.rest, own), now.anchor));
      return leave_free(push_row(now, turned(now.rest, axis), now.anchor));
    case JointKind::distance:
      return leave_free(push_row(now, unit_or(now.anchor - now.other_anchor, world_axes[1]), now.other_anchor));
  }
}

float JointRows::speed(const Row& row) const {
  return dot(row.linear, body_.motion->linear - other_.motion->linear) + dot(row.on_body, body_.motion->angular) -
         dot(row.on_other, other_.motion->angular);
}

void JointRows::apply(const Row& row, float impulse) const {
  const auto push = [&](const JointEnd& end, Vec3 spin, float amount) {
    if (end.mover.spin_weight == 0) return;
    for (Motion* motion : {end.motion, end.baseline}) {
      motion->linear += row.linear * (amount * end.mover.inverse_mass);
      motion->angular += spin * amount;
    }
  };
  push(other_, row.on_other, -impulse);
  push(body_, row.on_body, impulse);
}

void JointRows::warm_start() {
  for (std::size_t i = 0; i < row_count_; ++i) apply(rows_[i], impulses_[i]);
  apply(free_, free_impulse());
}

/// `side` is the direction in which the limit pushes. Limits that coincide are one, which pulls as well.
void JointRows::solve_limit(std::size_t limit, float side, float gap, Pass pass) {
  const bool is_spring = joint_->spring_frequency > 0;
  const bool pulls = joint_->lower == joint_->upper;
  const float before = impulses_[limit];
  const float rate = side * speed(free_);
  float impulse = 0;
  if (gap == infinite || (gap > 0 && !pulls)) {
    impulse = is_spring || gap == infinite ? 0 : before - free_.mass * (rate + gap / substep_);
  } else if (pass == Pass::push) {
    impulse = (before - free_.mass * (rate + limit_softness_.rate * gap)) * limit_softness_.share;
  } else {
    impulse = is_spring ? before : before - free_.mass * rate;
  }
  impulses_[limit] = pulls ? impulse : std::max(impulse, 0.0F);
  apply(free_, side * (impulses_[limit] - before));
}

void JointRows::solve(Pass pass) {
  const Softness softness = pass == Pass::push ? softness_ : Softness{};
  for (std::size_t i = 0; i < row_count_; ++i) {
    const Row& row = rows_[i];
    const float impulse =
        row.mass > 0 ? (impulses_[i] - row.mass * (speed(row) + softness.rate * row.error)) * softness.share : 0;
    apply(row, impulse - std::exchange(impulses_[i], impulse));
  }
  if (free_.mass == 0) return;

  const float strongest = joint_->motor_strength * substep_;
  const float drive =
      std::clamp(impulses_[motor] - free_.mass * (speed(free_) - joint_->motor_speed), -strongest, strongest);
  apply(free_, drive - std::exchange(impulses_[motor], drive));
  solve_limit(at_lower, 1, free_.error - joint_->lower, pass);
  solve_limit(at_upper, -1, joint_->lower == joint_->upper ? infinite : joint_->upper - free_.error, pass);
}

bool JointRows::is_driven(const Joint& joint) {
  return joint.kind >= JointKind::hinge && joint.motor_speed != 0 &&
         std::abs(joint.loads[motor]) < 0.99F * joint.motor_strength;
}

void JointRows::finish() const {
  std::ranges::transform(impulses_, joint_->loads.begin(), [&](float impulse) { return impulse / substep_; });
  joint_->position = free_.error;
  joint_->force = free_.linear * (free_impulse() / substep_);
  joint_->torque = free_.torque * (free_impulse() / substep_);
  for (std::size_t i = 0; i < row_count_; ++i) {
    joint_->force += rows_[i].linear * joint_->loads[i];
    joint_->torque += rows_[i].torque * joint_->loads[i];
  }
}

}  // namespace throng::detail::physics
