// Gathers and scatters the states of one body in each SIMD lane.
// Highway includes this once for each SIMD target, hence the toggle in place of an include guard.
#if defined(THRONG_PHYSICS_BODY_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_PHYSICS_BODY_LANES_INL
#undef THRONG_PHYSICS_BODY_LANES_INL
#else
#define THRONG_PHYSICS_BODY_LANES_INL
#endif

#include "physics/solver/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace throng::detail::HWY_NAMESPACE {

struct Motions {
  Vectors linear;
  Vectors angular;
};

/// Loads the four floats that start `offset` bytes into the record of each lane's state.
template <class Record>
HWY_INLINE Quads gather_states(const Record* all, const std::uint32_t* state_indices, std::size_t offset) {
  return gather([&](std::size_t lane) { return floats_in(all[state_indices[lane]], offset); });
}

HWY_INLINE Motions read_motions(const physics::Motion* all, const std::uint32_t* state_indices) {
  return {gather_states(all, state_indices, offsetof(physics::Motion, linear)).xyz,
          gather_states(all, state_indices, offsetof(physics::Motion, angular)).xyz};
}

/// Stores one half of each lane's motion.
HWY_INLINE void scatter_motions(const Vectors& half, physics::Motion* all, const std::uint32_t* state_indices,
                                std::size_t offset) {
  scatter({half, hn::Zero(floats)}, [&](std::size_t lane) { return floats_in(all[state_indices[lane]], offset); });
}

HWY_INLINE void write_motions(const Motions& motions, physics::Motion* all, const std::uint32_t* state_indices) {
  scatter_motions(motions.linear, all, state_indices, offsetof(physics::Motion, linear));
  scatter_motions(motions.angular, all, state_indices, offsetof(physics::Motion, angular));
}

/// The mass properties of one body in each lane.
struct Inertias {
  Quads centre_and_inverse_mass;
  Quads x_and_angular_weight;
  Vectors y;
  Vectors z;

  HWY_INLINE Inertias(const physics::Inertia* all, const std::uint32_t* state_indices)
      : centre_and_inverse_mass(gather_states(all, state_indices, offsetof(physics::Inertia, centre))),
        x_and_angular_weight(gather_states(all, state_indices, offsetof(physics::Inertia, column_x))),
        y(gather_states(all, state_indices, offsetof(physics::Inertia, column_y)).xyz),
        z(gather_states(all, state_indices, offsetof(physics::Inertia, column_z)).xyz) {}

  [[nodiscard]] HWY_INLINE Vectors scaled_by_inertia(const Vectors& torque) const {
    return {dot(x_and_angular_weight.xyz, torque), dot(y, torque), dot(z, torque)};
  }
};

/// Rotates `v` by a unit quaternion.
HWY_INLINE Vectors rotated(const Quads& rotation, const Vectors& v) {
  const Vectors twice = cross(rotation.xyz, v) * splat(2.0F);
  return v + twice * rotation.w + cross(rotation.xyz, twice);
}

/// The SIMD form of `perpendicular`. It returns 0 for a zero vector.
HWY_INLINE Vectors tangent_of(const Vectors& v) {
  const Flags is_along_x = hn::Abs(v.x) > splat(0.5F);
  const Floats zero = hn::Zero(floats);
  const Vectors across{hn::IfThenElseZero(is_along_x, v.y), hn::IfThenElse(is_along_x, zero - v.x, v.z),
                       hn::IfThenZeroElse(is_along_x, zero - v.y)};
  return across * inverse_or_zero(hn::Sqrt(length_squared(across)));
}

}  // namespace throng::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
