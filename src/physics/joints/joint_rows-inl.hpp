// The Jacobian rows of each joint layout: their directions and errors for the bodies' current poses, and their mass
// matrix.
// Highway includes this once for each SIMD target, hence the toggle in place of an include guard.
#if defined(THRONG_PHYSICS_JOINT_ROWS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_PHYSICS_JOINT_ROWS_INL
#undef THRONG_PHYSICS_JOINT_ROWS_INL
#else
#define THRONG_PHYSICS_JOINT_ROWS_INL
#endif

#include "physics/joints/free_rows-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace throng::detail::HWY_NAMESPACE {

/// The rows of a layout. They come in up to two groups of up to three, one linear and one angular. The rows of a group
/// lie along the world's axes or along `JointBlock::frame`.
struct RowLayout {
  std::size_t count;
  std::size_t locked;
  std::size_t first_linear;

  /// The first row that lies along the frame. All after it do too.
  std::size_t first_in_frame;

  [[nodiscard]] constexpr bool is_linear(std::size_t row) const { return row / 3 == first_linear / 3; }
  [[nodiscard]] constexpr std::size_t first_angular() const { return 3 - first_linear; }
};

constexpr RowLayout rows_of(physics::JointLayout layout) {
  using enum physics::JointLayout;
  switch (layout) {
    case point: return {.count = 3, .locked = 3, .first_linear = 0, .first_in_frame = 6};
    case ball: return {.count = 6, .locked = 3, .first_linear = 0, .first_in_frame = 6};
    case axle: return {.count = 5, .locked = 5, .first_linear = 0, .first_in_frame = 3};
    case hinge: return {.count = 6, .locked = 5, .first_linear = 0, .first_in_frame = 3};
    case slider: return {.count = 6, .locked = 5, .first_linear = 3, .first_in_frame = 3};
    case fixed: return {.count = 6, .locked = 6, .first_linear = 0, .first_in_frame = 6};
    default: return {.count = 1, .locked = 0, .first_linear = 0, .first_in_frame = 0};
  }
}

/// A motion, or a change of motion, of both bodies.
struct MotionPair {
  Motions a;
  Motions b;
};

/// How far the two bodies of each joint have moved in this step, in world space.
struct JointMovement {
  Quads rotation_a;
  Quads rotation_b;

  /// The translation of b's centre of mass, minus that of a's.
  Vectors translation;

  /// Returns what a world-space rotation from a frame of a to a frame of b has become.
  [[nodiscard]] HWY_INLINE Quads current(const physics::QuatLanes& initial, Slice at) const {
    return rotation_b * Quads{at(initial.xyz), at(initial.w)} * conjugate(rotation_a);
  }
};

/// The rows of the joints in one slice of a block.
template <physics::JointLayout Layout>
class JointRows {
 public:
  static constexpr RowLayout layout = rows_of(Layout);

  /// A number for each row.
  using Values = std::array<Floats, layout.count>;

  HWY_INLINE JointRows(physics::JointBlock& block, Slice at) : block_(block), at_(at) {}

  /// Returns the component of a world-space vector along a row.
  [[nodiscard]] HWY_INLINE Floats along(std::size_t row, const Vectors& v) const {
    return row >= layout.first_in_frame ? dot(at_(block_.frame[row % 3]), v) : component(v, row % 3);
  }

  // These two return the world-space impulse, and the angular impulse about the anchor, for an impulse along each row.
  [[nodiscard]] HWY_INLINE Vectors linear_part(const Values& impulses) const {
    return sum_of_group<layout.first_linear>(impulses);
  }
  [[nodiscard]] HWY_INLINE Vectors angular_part(const Values& impulses) const {
    return sum_of_group<layout.first_angular()>(impulses);
  }

  [[nodiscard]] HWY_INLINE Values impulses() const {
    Values values;
    HWY_UNROLL(6)
    for (std::size_t i = 0; i < layout.count; ++i) values[i] = at_(block_.rows[i].impulse);
    return values;
  }

  /// Returns J v, the relative speed along each row.
  [[nodiscard]] HWY_INLINE Values speeds(const MotionPair& motions) const {
    const Vectors linear = motions.b.linear - motions.a.linear;
    Values values;
    HWY_UNROLL(6)
    for (std::size_t i = 0; i < layout.count; ++i) {
      const physics::JointRow& row = block_.rows[i];
      values[i] = dot(at_(row.angular_b), motions.b.angular) - dot(at_(row.angular_a), motions.a.angular);
      if (layout.is_linear(i)) values[i] = values[i] + along(i, linear);
    }
    return values;
  }

  /// Returns M⁻¹ Jᵀ λ, the velocities that impulses along the rows add to b and take from a.
  [[nodiscard]] HWY_INLINE MotionPair response(const Values& impulses) const {
    Vectors angular_a = at_(block_.rows[0].angular_a) * impulses[0];
    Vectors angular_b = at_(block_.rows[0].angular_b) * impulses[0];
    HWY_UNROLL(6)
    for (std::size_t i = 1; i < layout.count; ++i) {
      angular_a = angular_a + at_(block_.rows[i].angular_a) * impulses[i];
      angular_b = angular_b + at_(block_.rows[i].angular_b) * impulses[i];
    }
    const Vectors linear = linear_part(impulses);
    return {{linear * at_(block_.a.inverse_mass), angular_a * at_(block_.a.angular_weight)},
            {linear * at_(block_.b.inverse_mass), angular_b * at_(block_.b.angular_weight)}};
  }

  /// Computes the rows, their errors and their factors, for bodies that have moved by this much. An axle's angle is
  /// only reported, so it is measured only with `reports_position`.
  HWY_INLINE void update(const JointMovement& movement, bool reports_position) const {
    using enum physics::JointLayout;
    Vectors arm_a = rotated(movement.rotation_a, at_(block_.a.arm));
    const Vectors arm_b = rotated(movement.rotation_b, at_(block_.b.arm));
    const Vectors separation = at_(block_.initial_separation) + movement.translation +
                               ((arm_b - at_(block_.b.arm)) - (arm_a - at_(block_.a.arm)));
    Vectors rotation_error = splat(Vec3(0));
    if constexpr (Layout == ball) measure_swing_and_twist(movement);
    if constexpr (Layout == axle || Layout == hinge)
      rotation_error = measure_hinge(movement, Layout == hinge || reports_position);
    if constexpr (Layout == distance) measure_distance(separation);
    if constexpr (Layout == slider || Layout == fixed)
      rotation_error = shortest_vector_part(movement.current(block_.initial_rotation, at_)) * splat(2.0F);
    if constexpr (Layout == slider) {
      measure_slider(movement, separation);
      // The rail belongs to a, and carries b wherever the anchor of b is.
      arm_a = arm_a + separation;
    }
    HWY_UNROLL(6)
    for (std::size_t i = 0; i != layout.locked; ++i)
      at_.set(block_.rows[i].error, along(i, layout.is_linear(i) ? separation : rotation_error));
    set_angular_parts(block_.a, arm_a, &physics::JointRow::angular_a);
    set_angular_parts(block_.b, arm_b, &physics::JointRow::angular_b);
    factor();
  }

 private:
  template <std::size_t First>
  [[nodiscard]] HWY_INLINE Vectors sum_of_group(const Values& values) const {
    if constexpr (First >= layout.count) {
      return splat(Vec3(0));
    } else if constexpr (First >= layout.first_in_frame) {
      Vectors sum = at_(block_.frame[0]) * values[First];
      HWY_UNROLL(2)
      for (std::size_t i = First + 1; i < layout.count; ++i) sum = sum + at_(block_.frame[i % 3]) * values[i];
      return sum;
    } else {
      return {values[First], values[First + 1], values[First + 2]};
    }
  }

  /// Sets the position to the twist of a rotation about an axis, from its swing-twist decomposition.
  HWY_INLINE void measure_twist(const Quads& rotation, const Vectors& axis) const {
    const Floats angle = splat(2.0F) * lane_atan2(dot(rotation.xyz, axis), rotation.w);
    const Floats turns = hn::Floor((angle - at_(block_.reference_angle) + splat(pi)) * splat(1 / (2 * pi)));
    at_.set(block_.position, angle - turns * splat(2 * pi));
  }

  HWY_INLINE void measure_swing_and_twist(const JointMovement& movement) const {
    const Quads rotation = movement.current(block_.initial_rotation, at_);
    const Vectors rest_axis = rotated(movement.rotation_a, at_(block_.initial_axis));
    const Vectors axis = rotated(rotation, rest_axis);
    measure_twist(rotation, rest_axis);

    const Vectors swing = cross(rest_axis, axis);
    const Floats sine = hn::Sqrt(length_squared(swing));
    const Floats cosine = dot(rest_axis, axis);
    at_.set(block_.swing_twist.swing, lane_atan2(sine, cosine));
    at_.set(block_.swing_twist.swing_axis, swing * inverse_or_zero(sine));

    // Twist has no meaning at a swing of half a turn, so its limits let go within 8 degrees of that.
    const Floats scale = hn::IfThenElseZero(cosine > splat(-0.99F), splat(1.0F) / (splat(1.0F) + cosine));
    at_.set(block_.swing_twist.twist_axis, (rest_axis + axis) * scale);
    if (block_.has(physics::joint_feature::drive))
      at_.set(block_.drive.error, to_rotation_vector(movement.current(block_.drive.initial_error, at_)));
  }

  /// Returns the misalignment of the two axes. The frame is square to the axis of b, but does not spin with b, so the
  /// impulses that hold a wheel stay valid as it turns.
  [[nodiscard]] HWY_INLINE Vectors measure_hinge(const JointMovement& movement, bool needs_angle) const {
    const Quads rotation = movement.current(block_.initial_rotation, at_);
    const Vectors rest_axis = rotated(movement.rotation_a, at_(block_.initial_axis));
    const Vectors axis = rotated(rotation, rest_axis);
    set_frame(unit_or_zero(cross(axis, rotated(movement.rotation_a, at_(block_.initial_tangent)))), axis);
    if (needs_angle) measure_twist(rotation, rest_axis);
    return cross(rest_axis, axis);
  }

  HWY_INLINE void measure_slider(const JointMovement& movement, const Vectors& separation) const {
    const Vectors axis = rotated(movement.rotation_a, at_(block_.initial_axis));
    set_frame(rotated(movement.rotation_a, at_(block_.initial_tangent)), axis);
    at_.set(block_.position, dot(separation, axis));
  }

  HWY_INLINE void measure_distance(const Vectors& separation) const {
    const Floats distance = hn::Sqrt(length_squared(separation));
    at_.set(block_.frame[0],
            select(distance > splat(1e-15F), separation * inverse_or_zero(distance), splat(Vec3(0, 1, 0))));
    at_.set(block_.position, distance);
  }

  HWY_INLINE void set_frame(const Vectors& tangent, const Vectors& axis) const {
    at_.set(block_.frame[0], tangent);
    at_.set(block_.frame[1], cross(axis, tangent));
    at_.set(block_.frame[2], axis);
  }

  /// With B as `sqrt_inverse_inertia`, an angular row along d has Bᵀ d, and a linear row has Bᵀ (arm x d).
  HWY_INLINE void set_angular_parts(const physics::JointEnd& end, const Vectors& arm,
                                    physics::VectorLanes physics::JointRow::* part) const {
    const std::array columns{at_(end.columns[0]), at_(end.columns[1]), at_(end.columns[2])};
    const std::array levers{cross(columns[0], arm), cross(columns[1], arm), cross(columns[2], arm)};
    HWY_UNROLL(6)
    for (std::size_t i = 0; i < layout.count; ++i) {
      const auto& [x, y, z] = layout.is_linear(i) ? levers : columns;
      at_.set(block_.rows[i].*part, {along(i, x), along(i, y), along(i, z)});
    }
  }

  HWY_INLINE void factor() const {
    const Floats inverse_mass = at_(block_.a.inverse_mass) + at_(block_.b.inverse_mass);
    std::array<Floats, packed(layout.count, 0)> matrix;
    HWY_UNROLL(6)
    for (std::size_t i = 0; i < layout.count; ++i) {
      const Vectors response_a = at_(block_.rows[i].angular_a) * at_(block_.a.angular_weight);
      const Vectors response_b = at_(block_.rows[i].angular_b) * at_(block_.b.angular_weight);
      HWY_UNROLL(6)
      for (std::size_t j = 0; j <= i; ++j)
        matrix[packed(i, j)] =
            dot(response_a, at_(block_.rows[j].angular_a)) + dot(response_b, at_(block_.rows[j].angular_b));
      if (layout.is_linear(i)) matrix[packed(i, i)] = matrix[packed(i, i)] + inverse_mass;
    }
    const auto inverse_pivots = factor_ldl<layout.count, layout.locked>(matrix);
    HWY_UNROLL(6)
    for (std::size_t i = 0; i != layout.locked; ++i) at_.set(block_.rows[i].effective_mass, inverse_pivots[i]);
    HWY_UNROLL(21)
    for (std::size_t i = 0; i < matrix.size(); ++i) at_.set(block_.factors[i], matrix[i]);
  }

  physics::JointBlock& block_;
  Slice at_;
};

}  // namespace throng::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
