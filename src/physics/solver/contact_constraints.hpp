// The contact constraints, in the structure-of-arrays form that the SIMD solver works on.
//
// A block holds eight contacts of one graph colour, one in each lane, so no dynamic body appears in it twice. No
// operation mixes lanes, and nothing is skipped for a slice unless it would change none of its lanes, so every SIMD
// width gives the same bits. The kernels are in prepare_contacts.cpp, solve_contacts.cpp and finish_contacts.cpp.
#pragma once

#include "physics/narrow_phase/contact_cache.hpp"
#include "physics/narrow_phase/narrow_phase.hpp"
#include "physics/solver/softness.hpp"
#include "physics/solver/solver_body.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace throng::detail::physics {

inline constexpr std::size_t block_lanes = 8;

/// One iteration in each pass can carry a body's weight through one that is up to `max_resting_mass_ratio` times
/// lighter, and its impact through one that is less than `max_impact_mass_ratio` times lighter.
inline constexpr float max_resting_mass_ratio = 8;
inline constexpr float max_impact_mass_ratio = 2;

template <class T>
using Lanes = std::array<T, block_lanes>;

struct VectorLanes {
  Lanes<float> x;
  Lanes<float> y;
  Lanes<float> z;

  [[nodiscard]] Vec3 operator[](std::size_t lane) const { return {x[lane], y[lane], z[lane]}; }
};

/// One row of the constraint Jacobian: a direction in which a contact applies an impulse.
struct ContactRow {
  /// The angular parts of the Jacobian, in each body's inertia-scaled space. That of a acts with the opposite sign.
  VectorLanes angular_a;
  VectorLanes angular_b;
  Lanes<float> effective_mass;

  /// The accumulated impulse of one substep.
  Lanes<float> impulse;
};

/// The non-penetration row of one manifold point.
struct PointRow : ContactRow {
  /// The separation in metres at the start of the step, and after the latest substep.
  Lanes<float> base_separation;
  Lanes<float> separation;

  /// The point's distance from the friction centre, which is its lever arm for twist friction.
  Lanes<float> lever_arm;

  /// The sum of the impulses of this step's earlier substeps.
  Lanes<float> earlier_impulse;
};

/// Numbers the pairs of a manifold's points. The two may come in either order.
[[nodiscard]] constexpr std::size_t coupling_index(std::size_t one, std::size_t other) {
  return std::max(one, other) * (std::max(one, other) - 1) / 2 + std::min(one, other);
}

/// Up to eight contact constraints that share no dynamic body. The kernels prefetch ranges of the members, so their
/// order matters.
struct alignas(64) ContactBlock {
  /// The index of each lane's contact, or `no_index` in an unused lane.
  Lanes<std::uint32_t> contacts;

  // The state indices of the two bodies. A body that is not dynamic is written to a dummy state, so that the kernels
  // need no branch.
  Lanes<std::uint32_t> read_a;
  Lanes<std::uint32_t> read_b;
  Lanes<std::uint32_t> write_a;
  Lanes<std::uint32_t> write_b;

  Lanes<float> inverse_mass_a;
  Lanes<float> inverse_mass_b;
  Lanes<float> angular_weight_a;
  Lanes<float> angular_weight_b;
  Lanes<float> friction;

  /// The `Softness::mass_scale` of the points.
  Lanes<float> mass_scale;
  VectorLanes normal;

  /// The largest number of points in any lane. If it is 1, neither the further points nor `twist` are read.
  std::size_t point_count;
  bool has_restitution;
  bool has_rolling;
  bool has_reported;
  bool has_turning_platform;

  /// A bit for each lane whose masses differ by more than one iteration can handle.
  std::uint32_t high_mass_ratio_lanes;

  /// A bit for each lane in which two dynamic bodies hit each other face to face, and hard for their size.
  std::uint32_t flat_impact_lanes;

  /// A bit for each lane that may bounce in this step. `finish_contacts` leaves those that did.
  std::uint32_t impact_lanes;

  alignas(64) std::array<PointRow, max_manifold_points> points;
  ContactRow twist;

  /// For each two points, by `coupling_index`: the speed that one gains from a unit impulse at the other.
  std::array<Lanes<float>, coupling_index(0, max_manifold_points)> point_couplings;

  alignas(64) std::array<VectorLanes, 2> tangents;

  /// Friction is solved once for the whole manifold: these two rows along the tangents, and `twist` about the normal.
  std::array<ContactRow, 2> friction_rows;

  /// The negated off-diagonal term of the two friction rows' 2 x 2 effective mass.
  Lanes<float> friction_coupling;

  /// How much the last `Pass::solve` changed their impulses. It is kept only if `point_count` is above 1.
  Lanes<float> friction_change;

  /// With `has_turning_platform`: what the platform's turning has added to the sliding speed along each tangent by the
  /// middle of the current substep, and what it adds in each substep.
  std::array<Lanes<float>, 2> friction_biases;
  std::array<Lanes<float>, 2> friction_bias_steps;

  // With `has_restitution`: the coefficient, the acceleration with which the bodies part while they are not in contact,
  // and the lowest speed at which each point is to part after the step.
  Lanes<float> restitution;
  Lanes<float> normal_acceleration;
  std::array<Lanes<float>, max_manifold_points> parting_speeds;
};

/// The bytes of a block before its `points`.
inline constexpr std::size_t block_header_size = 512;

/// The mass properties of a `SolverBody`, in groups of four floats for gathering. The columns are those of its
/// `sqrt_inverse_inertia`.
struct alignas(64) Inertia {
  Vec3 centre{0};
  float inverse_mass = 0;
  Vec3 column_x{0};
  float angular_weight = 0;
  Vec4 column_y{0};
  Vec4 column_z{0};
};

/// Everything that the kernels use besides the blocks. It owns nothing. The body arrays are indexed by state index, and
/// state 0 is the static body.
struct ContactSolverContext {
  Contact* contacts;
  ContactLink* links;
  const Inertia* inertias;
  Motion* motions;
  const Motion* displacements;

  /// The velocities before any constraint acted in this step, for restitution.
  const Motion* initial_motions;

  /// The length of a substep, in seconds.
  float substep;
  float max_push_speed;
  float min_bounce_speed;

  /// The softness of a contact between two dynamic bodies, and the stiffer one of any other contact.
  Softness dynamic_softness;
  Softness static_softness;

  /// The length of the step, in seconds, and the strength of gravity, in m/s².
  float duration;
  float gravity;
};

/// Computes the rows of blocks that the constraint graph has filled, and warm-starts them with the last step's
/// impulses.
void prepare_contacts(const ContactSolverContext& context, std::span<ContactBlock> blocks);

/// Runs one iteration of sequential impulses over the blocks.
void solve_contacts(const ContactSolverContext& context, std::span<ContactBlock> blocks, Pass pass);

/// Stores the impulses in the contact cache, as forces, and then applies rolling resistance and restitution.
void finish_contacts(const ContactSolverContext& context, std::span<ContactBlock> blocks);

// These two run one more iteration over the contact in one lane: of the pass that `solve_contacts` has just run, and of
// the restitution in `finish_contacts`. They write only that lane and its dynamic bodies.
void solve_contact(const ContactSolverContext& context, ContactBlock& block, std::size_t lane, Pass pass);
void bounce_contact(const ContactSolverContext& context, ContactBlock& block, std::size_t lane);

}  // namespace throng::detail::physics
