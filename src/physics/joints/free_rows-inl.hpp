// Solves the limits, the motor and the drive of a joint, in the space of its free rows alone. The locked rows have been
// eliminated, so a hinge, a slider or a distance joint is a mass on a line here, and a ball joint is one rotating body.
// Highway includes this once for each SIMD target, hence the toggle in place of an include guard.
#if defined(THRONG_PHYSICS_FREE_ROWS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_PHYSICS_FREE_ROWS_INL
#undef THRONG_PHYSICS_FREE_ROWS_INL
#else
#define THRONG_PHYSICS_FREE_ROWS_INL
#endif

#include "physics/joints/joint_constraints.hpp"
#include "physics/joints/joint_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace throng::detail::HWY_NAMESPACE {

/// One free degree of freedom, while impulses are applied along it.
class FreeAxis {
 public:
  HWY_INLINE FreeAxis(physics::JointBlock& block, Slice at, Floats speed, Floats inverse_mass)
      : block_(block),
        at_(at),
        speed_(speed),
        inverse_mass_(inverse_mass),
        mass_(inverse_or_zero(inverse_mass)),
        applied_(hn::Zero(floats)) {}

  /// The sum of the impulses that have been applied through this object.
  [[nodiscard]] HWY_INLINE Floats applied() const { return applied_; }

  /// A drive is a real spring, so the relax pass keeps its bias, and is a second iteration on the same equation.
  HWY_INLINE void solve_drive(physics::Pass pass) {
    physics::JointDriveLanes& drive = block_.drive;
    if (pass == physics::Pass::solve)
      at_.set(drive.bias.x, at_(drive.softness.bias_rate) * (at_(block_.position) - at_(drive.target)));
    const Floats bias = at_(drive.bias.x);
    const Floats impulse = rigid_impulse(physics::joint_load::drive, speed_ + bias) * at_(drive.softness.mass_scale);
    apply(physics::joint_load::drive, 1, clamped(impulse, at_(drive.max_impulse)));
  }

  HWY_INLINE void solve_motor() {
    const Floats impulse = rigid_impulse(physics::joint_load::motor, speed_ - at_(block_.motor.speed));
    apply(physics::joint_load::motor, 1, clamped(impulse, at_(block_.motor.max_impulse)));
  }

  /// Equal limits are solved as one equality constraint, which can also pull.
  HWY_INLINE void solve_position_limits(float substep, physics::Pass pass) {
    const Floats position = at_(block_.position);
    const Flags is_equality = at_(block_.limits.lower) == at_(block_.limits.upper);
    const Floats upper = hn::IfThenElse(is_equality, splat(physics::huge), at_(block_.limits.upper));
    solve_limit(physics::joint_load::lower_limit, 1, position - at_(block_.limits.lower), is_equality, substep, pass);
    solve_limit(physics::joint_load::upper_limit, -1, upper - position, hn::FirstN(floats, 0), substep, pass);
  }

  HWY_INLINE void solve_swing_limit(float substep, physics::Pass pass) {
    const Floats separation = at_(block_.limits.swing) - at_(block_.swing_twist.swing);
    solve_limit(physics::joint_load::swing_limit, -1, separation, hn::FirstN(floats, 0), substep, pass);
  }

 private:
  HWY_INLINE static Floats clamped(Floats impulse, Floats limit) {
    return lane_min(lane_max(impulse, hn::Neg(limit)), limit);
  }

  /// Returns the accumulated impulse of a load that would cancel `speed_error`.
  [[nodiscard]] HWY_INLINE Floats rigid_impulse(std::size_t load, Floats speed_error) const {
    return at_(block_.loads[load]) - mass_ * speed_error;
  }

  /// Sets the accumulated impulse of a load, which pushes toward `side`, 1 or -1.
  HWY_INLINE void apply(std::size_t load, float side, Floats impulse) {
    const Floats change = (impulse - at_(block_.loads[load])) * splat(side);
    at_.set(block_.loads[load], impulse);
    speed_ = speed_ + inverse_mass_ * change;
    applied_ = applied_ + change;
  }

  /// A hard limit that has not been reached is speculative, as a contact is. A spring acts only once it is reached, and
  /// is not relaxed.
  HWY_INLINE void solve_limit(std::size_t load, float side, Floats separation, Flags is_equality, float substep,
                              physics::Pass pass) {
    const physics::JointLimitLanes& limits = block_.limits;
    const Floats zero = hn::Zero(floats);
    const Floats speed = speed_ * splat(side);
    const Flags is_spring = at_(limits.spring_frequency) > zero;
    const Floats speculative = rigid_impulse(load, speed + separation * splat(1 / substep));
    const Floats reached =
        pass == physics::Pass::solve
            ? rigid_impulse(load, speed + at_(limits.softness.bias_rate) * separation) * at_(limits.softness.mass_scale)
            : hn::IfThenElse(is_spring, at_(block_.loads[load]), rigid_impulse(load, speed));
    const Floats pushing = hn::IfThenElse(separation > zero, hn::IfThenZeroElse(is_spring, speculative), reached);
    apply(load, side, hn::IfThenElse(is_equality, reached, lane_max(pushing, zero)));
  }

  physics::JointBlock& block_;
  Slice at_;
  Floats speed_;
  Floats inverse_mass_;
  Floats mass_;
  Floats applied_;
};

/// Returns the sum of the accumulated impulses along the free row of a hinge, a slider or a distance joint.
HWY_INLINE Floats free_axis_impulse(const physics::JointBlock& block, Slice at) {
  namespace load = physics::joint_load;
  return at(block.loads[load::drive]) + at(block.loads[load::motor]) + at(block.loads[load::lower_limit]) -
         at(block.loads[load::upper_limit]);
}

/// Runs one iteration on that row, and returns the impulse to add along it. The limits come last, so that they win.
HWY_NOINLINE inline Floats solve_free_axis(physics::JointBlock& block, Slice at, Floats speed, Floats inverse_mass,
                                           float substep, physics::Pass pass) {
  FreeAxis axis(block, at, speed, inverse_mass);
  if (block.has(physics::joint_feature::drive)) axis.solve_drive(pass);
  if (block.has(physics::joint_feature::motor)) axis.solve_motor();
  if (block.has(physics::joint_feature::limits)) axis.solve_position_limits(substep, pass);
  return axis.applied();
}

HWY_INLINE Vectors vector_load(const physics::JointBlock& block, Slice at, std::size_t first) {
  return {at(block.loads[first]), at(block.loads[first + 1]), at(block.loads[first + 2])};
}

/// Returns the sum of the accumulated angular impulses of a ball joint, in world space.
HWY_INLINE Vectors free_rotation_impulse(const physics::JointBlock& block, Slice at) {
  namespace load = physics::joint_load;
  const Floats twist = at(block.loads[load::lower_limit]) - at(block.loads[load::upper_limit]);
  return vector_load(block, at, load::ball_motor) + vector_load(block, at, load::drive) +
         at(block.swing_twist.twist_axis) * twist -
         at(block.swing_twist.swing_axis) * at(block.loads[load::swing_limit]);
}

/// The three free degrees of freedom of a ball joint, while angular impulses are applied to them.
class FreeRotation {
 public:
  HWY_INLINE FreeRotation(physics::JointBlock& block, Slice at, const Vectors& velocity,
                          const Symmetric3& inverse_inertia)
      : block_(block), at_(at), velocity_(velocity), inverse_inertia_(inverse_inertia), applied_(splat(Vec3(0))) {}

  /// Runs one iteration, and returns the angular impulse to add.
  HWY_INLINE Vectors solve(float substep, physics::Pass pass) {
    if (block_.has(physics::joint_feature::drive) || block_.has(physics::joint_feature::motor)) {
      const Factors3 inertia(inverse_inertia_);
      if (block_.has(physics::joint_feature::drive)) solve_drive(inertia, pass);
      if (block_.has(physics::joint_feature::motor)) solve_motor(inertia);
    }
    if (block_.has(physics::joint_feature::limits)) {
      FreeAxis twist = free_axis(at_(block_.swing_twist.twist_axis));
      twist.solve_position_limits(substep, pass);
      apply(at_(block_.swing_twist.twist_axis) * twist.applied());
      FreeAxis swing = free_axis(at_(block_.swing_twist.swing_axis));
      swing.solve_swing_limit(substep, pass);
      apply(at_(block_.swing_twist.swing_axis) * swing.applied());
    }
    return applied_;
  }

 private:
  [[nodiscard]] HWY_INLINE FreeAxis free_axis(const Vectors& axis) const {
    return {block_, at_, dot(axis, velocity_), dot(axis, inverse_inertia_.times(axis))};
  }

  HWY_INLINE void solve_drive(const Factors3& inertia, physics::Pass pass) {
    physics::JointDriveLanes& drive = block_.drive;
    if (pass == physics::Pass::solve) at_.set(drive.bias, at_(drive.error) * at_(drive.softness.bias_rate));
    const Vectors bias = at_(drive.bias);
    const Vectors rigid = vector_load(block_, at_, physics::joint_load::drive) - inertia.solve(velocity_ + bias);
    set_load(physics::joint_load::drive, rigid * at_(drive.softness.mass_scale), at_(drive.max_impulse));
  }

  HWY_INLINE void solve_motor(const Factors3& inertia) {
    const Vectors before = vector_load(block_, at_, physics::joint_load::ball_motor);
    set_load(physics::joint_load::ball_motor, before - inertia.solve(velocity_ - at_(block_.motor.velocity)),
             at_(block_.motor.max_impulse));
  }

  HWY_INLINE void set_load(std::size_t first, const Vectors& unclamped, Floats max_impulse) {
    const Vectors impulse = unclamped * scale_to_fit(unclamped, max_impulse);
    apply(impulse - vector_load(block_, at_, first));
    for (std::size_t axis = 0; axis < 3; ++axis) at_.set(block_.loads[first + axis], component(impulse, axis));
  }

  HWY_INLINE void apply(const Vectors& impulse) {
    velocity_ = velocity_ + inverse_inertia_.times(impulse);
    applied_ = applied_ + impulse;
  }

  physics::JointBlock& block_;
  Slice at_;
  Vectors velocity_;
  const Symmetric3& inverse_inertia_;
  Vectors applied_;
};

}  // namespace throng::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
