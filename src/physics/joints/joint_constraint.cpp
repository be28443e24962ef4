// Builds and solves the rows of a joint, as soft constraints.
#include "physics/joints/joint_constraint.hpp"

#include <throng/core/trig.hpp>

#include "core/internal/assert.hpp"
#include "physics/solver_state.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

constexpr std::array<Vec3, 3> world_axes{Vec3(1, 0, 0), Vec3(0, 1, 0), Vec3(0, 0, 1)};

Quat current_rotation(const JointEnd& end) {
  return from_rotation_vector(clamp_length(end.solver_body.sqrt_inverse_inertia * end.displacement->angular, 1e3F)) *
         end.pose.rotation;
}

/// Returns the world-space vector from the end's centre of mass to `point`, which is in the end's local space.
Vec3 lever_arm(const JointEnd& end, const Quat& rotation, Vec3 point) {
  return rotate(rotation, point - to_local(end.pose, end.solver_body.centre));
}

/// Returns the equivalent angle that is within π of `middle`.
float unwrapped(float angle, float middle) { return angle - 2 * pi * std::floor((angle - middle + pi) / (2 * pi)); }

/// Returns the angle around which a hinge's angle is unwrapped. If the limits span a full turn or more, that is the
/// last angle, so that the hinge counts its turns.
float reference_angle(const Joint& joint) {
  if (joint.upper - joint.lower < 2 * pi) return (joint.lower + joint.upper) / 2;
  const bool has_limit = joint.lower > -infinity || joint.upper < infinity;
  return has_limit && in_range(joint.position, -1e6F, 1e6F) ? joint.position : 0;
}

}  // namespace

JointConstraint::JointConstraint(Joint& joint, const JointEnd& other, const JointEnd& body, float substep)
    : joint_(&joint),
      other_(other),
      body_(body),
      substep_(substep),
      softness_(Softness::of(0.25F / substep, 2, substep)),
      limit_softness_(joint.spring_frequency > 0 ? Softness::of(joint.spring_frequency, joint.spring_damping, substep)
                                                 : softness_) {
  std::ranges::transform(unwrap(joint.loads), impulses_.begin(),
                         [&](float force) { return in_range(force, -huge, huge) ? force * substep : 0; });
}

JointConstraint::Frames JointConstraint::current_frames() const {
  const Quat rotation = current_rotation(body_);
  const Quat other_rotation = current_rotation(other_);
  const Vec3 other_centre = (other_.solver_body.centre - body_.solver_body.centre) +
                            (other_.displacement->linear - body_.displacement->linear);
  return {lever_arm(body_, rotation, joint_->anchor),
          other_centre + lever_arm(other_, other_rotation, joint_->other_anchor), other_centre, rotation,
          other_rotation * normalized(joint_->rest_rotation)};
}

JointConstraint::Row JointConstraint::linear_row(const Frames& frames, Vec3 direction, Vec3 point_of_other) const {
  return {
      direction,
      other_.solver_body.sqrt_inverse_inertia.transposed_times(cross(point_of_other - frames.other_centre, direction)),
      body_.solver_body.sqrt_inverse_inertia.transposed_times(cross(frames.anchor, direction)),
      Vec3(0),
      dot(frames.anchor - frames.other_anchor, direction),
      0};
}

JointConstraint::Row JointConstraint::angular_row(Vec3 axis, float error) const {
  return {Vec3(0),
          other_.solver_body.sqrt_inverse_inertia.transposed_times(axis),
          body_.solver_body.sqrt_inverse_inertia.transposed_times(axis),
          axis,
          error,
          0};
}

float JointConstraint::coupling(const Row& one, const Row& other) const {
  return dot(one.linear, other.linear) * (other_.solver_body.inverse_mass + body_.solver_body.inverse_mass) +
         dot(one.angular_other, other.angular_other) * other_.solver_body.angular_weight +
         dot(one.angular_body, other.angular_body) * body_.solver_body.angular_weight;
}

JointConstraint::Row JointConstraint::orthogonalised(Row row) const {
  const float original = coupling(row, row);
  for (const Row& earlier : std::span(rows_).first(row_count_)) {
    const float projection = coupling(row, earlier) * earlier.effective_mass;
    row = {row.linear - earlier.linear * projection,
           row.angular_other - earlier.angular_other * projection,
           row.angular_body - earlier.angular_body * projection,
           row.torque - earlier.torque * projection,
           row.error - earlier.error * projection,
           0};
  }
  const float remaining = coupling(row, row);
  row.effective_mass = remaining > std::max(1e-7F * original, 1e-30F) ? 1 / remaining : 0;
  return row;
}

void JointConstraint::lock(const Row& row) {
  THRONG_ASSERT(row_count_ < rows_.size());
  rows_[row_count_] = orthogonalised(row);
  ++row_count_;
}

void JointConstraint::lock_position(const Frames& frames) {
  for (const Vec3 axis : world_axes) lock(linear_row(frames, axis, frames.other_anchor));
}

void JointConstraint::lock_rotation(const Frames& frames) {
  const Quat rotation_error = frames.rotation * conjugate(frames.rest);
  const Vec3 angles = vector_part(rotation_error) * (rotation_error.w < 0 ? -2.0F : 2.0F);
  for (const Vec3 axis : world_axes) lock(angular_row(axis, dot(angles, axis)));
}

void JointConstraint::set_free_row(const Row& row) {
  free_ = orthogonalised(row);
  free_.error = row.error;
}

void JointConstraint::add_hinge_rows(const Frames& frames, Vec3 axis) {
  const Vec3 hinge_axis = rotate(frames.rotation, axis);
  for (const Vec3 local_axis : {perpendicular(axis), cross(axis, perpendicular(axis))}) {
    const Vec3 across = rotate(frames.rest, local_axis);
    lock(angular_row(cross(hinge_axis, across), dot(hinge_axis, across)));
  }
  lock_position(frames);
  const Quat relative_rotation = conjugate(frames.rest) * frames.rotation;
  const float angle = 2 * trig::atan2(dot(vector_part(relative_rotation), axis), relative_rotation.w);
  set_free_row(angular_row(hinge_axis, unwrapped(angle, reference_angle(*joint_))));
}

void JointConstraint::update_rows() {
  const Frames frames = current_frames();
  const Vec3 axis = glm::normalize(joint_->axis);
  row_count_ = 0;
  switch (joint_->kind) {
    case JointKind::fixed: lock_rotation(frames); return lock_position(frames);
    case JointKind::filter: return;
    case JointKind::ball: return lock_position(frames);
    case JointKind::hinge: return add_hinge_rows(frames, axis);
    case JointKind::slider:
      lock_rotation(frames);
      for (const Vec3 local_axis : {perpendicular(axis), cross(axis, perpendicular(axis))})
        lock(linear_row(frames, rotate(frames.rest, local_axis), frames.anchor));
      return set_free_row(linear_row(frames, rotate(frames.rest, axis), frames.anchor));
    case JointKind::distance:
      return set_free_row(
          linear_row(frames, normalize_or(frames.anchor - frames.other_anchor, world_axes[1]), frames.other_anchor));
  }
}

float JointConstraint::speed(const Row& row) const {
  return dot(row.linear, body_.motion->linear - other_.motion->linear) + dot(row.angular_body, body_.motion->angular) -
         dot(row.angular_other, other_.motion->angular);
}

void JointConstraint::apply(const Row& row, float impulse) const {
  const auto apply_to = [&](const JointEnd& end, Vec3 angular_row_part, float amount) {
    if (end.solver_body.angular_weight == 0) return;
    for (Motion* motion : {end.motion, end.baseline}) {
      motion->linear += row.linear * (amount * end.solver_body.inverse_mass);
      motion->angular += angular_row_part * amount;
    }
  };
  apply_to(other_, row.angular_other, -impulse);
  apply_to(body_, row.angular_body, impulse);
}

void JointConstraint::warm_start() {
  for (std::size_t i = 0; i < row_count_; ++i) apply(rows_[i], impulses_[i]);
  apply(free_, free_impulse());
}

/// Solves one limit. `side` is 1 or -1, the direction in which it pushes. Equal limits are solved as a single equality
/// constraint, which can also pull.
void JointConstraint::solve_limit(std::size_t limit, float side, float separation, Pass pass) {
  THRONG_ASSERT(limit == lower_limit || limit == upper_limit);
  const bool is_spring = joint_->spring_frequency > 0;
  const bool is_equality = joint_->lower == joint_->upper;
  const float before = impulses_[limit];
  const float row_speed = side * speed(free_);
  float impulse = 0;
  if (separation == infinity || (separation > 0 && !is_equality)) {
    impulse =
        is_spring || separation == infinity ? 0 : before - free_.effective_mass * (row_speed + separation / substep_);
  } else if (pass == Pass::solve) {
    impulse = (before - free_.effective_mass * (row_speed + limit_softness_.bias_rate * separation)) *
              limit_softness_.mass_scale;
  } else {
    impulse = is_spring ? before : before - free_.effective_mass * row_speed;
  }
  impulses_[limit] = is_equality ? impulse : std::max(impulse, 0.0F);
  apply(free_, side * (impulses_[limit] - before));
}

void JointConstraint::solve(Pass pass) {
  const Softness softness = pass == Pass::solve ? softness_ : Softness{};
  for (std::size_t i = 0; i < row_count_; ++i) {
    const Row& row = rows_[i];
    const float impulse =
        row.effective_mass > 0
            ? (impulses_[i] - row.effective_mass * (speed(row) + softness.bias_rate * row.error)) * softness.mass_scale
            : 0;
    apply(row, impulse - std::exchange(impulses_[i], impulse));
  }
  if (free_.effective_mass == 0) return;

  const float max_impulse = joint_->motor_strength * substep_;
  const float motor_impulse = std::clamp(impulses_[motor] - free_.effective_mass * (speed(free_) - joint_->motor_speed),
                                         -max_impulse, max_impulse);
  apply(free_, motor_impulse - std::exchange(impulses_[motor], motor_impulse));
  solve_limit(lower_limit, 1, free_.error - joint_->lower, pass);
  solve_limit(upper_limit, -1, joint_->lower == joint_->upper ? infinity : joint_->upper - free_.error, pass);
}

bool JointConstraint::is_driven(const Joint& joint) {
  return joint.kind >= JointKind::hinge && joint.motor_speed != 0 &&
         std::abs(unwrap(joint.loads)[motor]) < 0.99F * joint.motor_strength;
}

void JointConstraint::store_results() const {
  std::ranges::transform(impulses_, unwrap(joint_->loads).begin(), [&](float impulse) { return impulse / substep_; });
  joint_->position = free_.error;
  joint_->force = free_.linear * (free_impulse() / substep_);
  joint_->torque = free_.torque * (free_impulse() / substep_);
  for (std::size_t i = 0; i < row_count_; ++i) {
    joint_->force += rows_[i].linear * unwrap(joint_->loads)[i];
    joint_->torque += rows_[i].torque * unwrap(joint_->loads)[i];
  }
}

}  // namespace throng::detail::physics
