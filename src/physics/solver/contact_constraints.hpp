// The contact constraints, in the structure-of-arrays form that the SIMD solver works on.
//
// A block holds eight contacts of one graph colour, one in each lane, so no dynamic body appears in it twice. No
// operation mixes lanes, so every SIMD width gives the same bits.
#pragma once

#include "physics/narrow_phase/contact_cache.hpp"
#include "physics/narrow_phase/narrow_phase.hpp"
#include "physics/solver/softness.hpp"
#include "physics/solver/solver_body.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace throng::detail::physics {

inline constexpr std::size_t block_lanes = 8;

template <class T>
using Lanes = std::array<T, block_lanes>;

struct VectorLanes {
  Lanes<float> x;
  Lanes<float> y;
  Lanes<float> z;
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

  /// The largest impulse of any pass in this step. Restitution applies only to points that have had one.
  Lanes<float> max_impulse;
};

/// Up to eight contact constraints that share no dynamic body.
struct alignas(32) ContactBlock {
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
  VectorLanes normal;
  std::array<VectorLanes, 2> tangents;

  /// Friction is solved once for the whole manifold: these two rows along the tangents, and `twist` about the normal.
  std::array<ContactRow, 2> friction_rows;

  /// The negated off-diagonal term of the two friction rows' 2 x 2 effective mass.
  Lanes<float> friction_coupling;

  /// The largest number of points in any lane. If it is 1, neither the further points nor `twist` are read.
  std::size_t point_count;
  bool has_restitution;
  alignas(32) std::array<PointRow, max_manifold_points> points;
  ContactRow twist;
};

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
};

/// Computes the rows of blocks that the constraint graph has filled. It does not use `context.motions`.
void prepare_contact_rows(const ContactSolverContext& context, std::span<ContactBlock> blocks);

/// Applies the accumulated impulses of the blocks to the bodies. After `prepare_contact_rows`, those are the impulses
/// that the last step ended with.
void warm_start_contacts(const ContactSolverContext& context, std::span<ContactBlock> blocks);

inline void prepare_contacts(const ContactSolverContext& context, std::span<ContactBlock> blocks) {
  prepare_contact_rows(context, blocks);
  warm_start_contacts(context, blocks);
}

/// Runs one iteration of sequential impulses over the blocks.
void solve_contacts(const ContactSolverContext& context, std::span<ContactBlock> blocks, Pass pass);

/// Stores the impulses in the contact cache, as forces, and then applies restitution.
void finish_contacts(const ContactSolverContext& context, std::span<ContactBlock> blocks);

}  // namespace throng::detail::physics
