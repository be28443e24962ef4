// The joint constraints, in the structure-of-arrays form that the SIMD solver works on.
//
// A joint has up to six Jacobian rows. The first are *locked*, and are solved together as one block, by the L D Lᵀ
// factors of their mass matrix. The rest are *free*, and carry the limits, the motor and the drive. These are solved
// against the Schur complement of the locked rows, so a motor sees the full inertia of what it moves, and none of them
// pulls the anchors apart. The rows and the factors follow the bodies in every substep.
//
// As in a contact, the impulses act on body b, which is `Joint::body`, and with the opposite sign on a.
#pragma once

#include "physics/joints/joint_definition.hpp"
#include "physics/solver/contact_constraints.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace throng::detail::physics {

inline constexpr std::size_t max_joint_rows = 6;

struct QuatLanes {
  VectorLanes xyz;
  Lanes<float> w;
};

struct SoftnessLanes {
  Lanes<float> bias_rate;
  Lanes<float> mass_scale;
};

/// One of the two bodies of each joint in a block.
struct JointEnd {
  Lanes<float> inverse_mass;
  Lanes<float> angular_weight;

  /// The columns of the body's `sqrt_inverse_inertia`.
  std::array<VectorLanes, 3> columns;

  /// The world-space vector from the centre of mass to the anchor, at the start of the step.
  VectorLanes arm;
};

/// One row of a joint's Jacobian.
struct JointRow {
  /// The angular parts, in each body's inertia-scaled space.
  VectorLanes angular_a;
  VectorLanes angular_b;

  /// The position error of a locked row, in metres or radians, and the reciprocal of its pivot.
  Lanes<float> error;
  Lanes<float> effective_mass;

  /// The accumulated impulse of one substep. That of a free row is the sum of its limits, its motor and its drive.
  Lanes<float> impulse;
};

struct JointLimitLanes {
  /// A limit that the joint lacks is `huge` away.
  Lanes<float> lower;
  Lanes<float> upper;
  Lanes<float> swing;

  /// The softness of the limits, or of all rows of a fixed joint. The frequency is 0 unless they are springs.
  Lanes<float> spring_frequency;
  SoftnessLanes softness;
};

struct JointMotorLanes {
  Lanes<float> max_impulse;
  Lanes<float> speed;

  /// The angular velocity of a ball joint's motor, in world space.
  VectorLanes velocity;
};

struct JointDriveLanes {
  Lanes<float> max_impulse;
  SoftnessLanes softness;
  Lanes<float> target;

  /// For a ball joint, the world-space rotation from the target to b at the start of the step, and the same rotation
  /// now, as a vector.
  QuatLanes initial_error;
  VectorLanes error;

  /// The bias velocity of this substep. Only a ball joint has more than its x.
  VectorLanes bias;
};

/// The swing and the twist of a ball joint. Each axis is the gradient of its angle with respect to the rotation of b.
struct SwingTwistLanes {
  Lanes<float> swing;
  VectorLanes swing_axis;
  VectorLanes twist_axis;
};

struct JointBreakLanes {
  Lanes<float> max_force;
  Lanes<float> max_torque;

  /// 1 once the joint has broken, and the load that broke it.
  Lanes<float> is_broken;
  VectorLanes force;
  VectorLanes torque;
};

/// Up to eight joints of one layout that share no dynamic body. The members that every layout uses come first.
struct alignas(32) JointBlock {
  /// The index of each lane's link, or `no_index` in an unused lane, and the state indices as in a `ContactBlock`.
  Lanes<std::uint32_t> joints;
  Lanes<std::uint32_t> read_a;
  Lanes<std::uint32_t> read_b;
  Lanes<std::uint32_t> write_a;
  Lanes<std::uint32_t> write_b;
  JointLayout layout;

  /// The features that any lane has. The members for the others are neither written nor read.
  std::uint8_t features;

  alignas(32) JointEnd a;
  JointEnd b;

  /// The world-space vector from the anchor of a to that of b, at the start of the step.
  VectorLanes initial_separation;

  std::array<JointRow, max_joint_rows> rows;

  /// The packed lower triangle of J M⁻¹ Jᵀ, with the columns of the locked rows factored.
  std::array<Lanes<float>, max_joint_rows*(max_joint_rows + 1) / 2> factors;

  /// The world-space rotation from the rest pose to b, the joint's axis in the rest pose, and a direction across that
  /// axis, all at the start of the step.
  QuatLanes initial_rotation;
  VectorLanes initial_axis;
  VectorLanes initial_tangent;

  /// The current orthonormal directions of the rows that do not lie along the world's axes.
  std::array<VectorLanes, 3> frame;

  /// The current `Joint::position`. An angle is unwrapped to within π of `reference_angle`.
  Lanes<float> position;
  Lanes<float> reference_angle;

  /// The accumulated impulses of the limits, the motor and the drive, in the order of `joint_load`.
  std::array<Lanes<float>, joint_load::count> loads;

  JointLimitLanes limits;
  JointMotorLanes motor;
  JointDriveLanes drive;
  SwingTwistLanes swing_twist;
  JointBreakLanes breaking;

  [[nodiscard]] bool has(std::uint8_t any_of_features) const { return (features & any_of_features) != 0; }
};

/// Everything that the kernels use besides the blocks. It owns nothing. The body arrays are indexed by state index.
struct JointSolverContext {
  const JointLink* links;
  const Inertia* inertias;
  Motion* motions;
  const Motion* displacements;

  /// The solver warm-starts each later substep with `motions - baselines`. When rows turn with their bodies, the
  /// kernels change the baselines so that this difference is what the accumulated impulses do along the new rows.
  Motion* baselines;

  /// The length of a substep, in seconds.
  float substep;

  /// The softness of the locked rows, and of limits that are not springs.
  Softness softness;

  /// After the last substep nothing reads the baselines, and before it nothing reads the angle of an axle.
  bool is_last_substep = false;
};

/// Computes the rows of blocks that the constraint graph has filled, and warm-starts them with the last step's loads.
void prepare_joints(const JointSolverContext& context, std::span<JointBlock> blocks);

/// Runs one iteration over the blocks. The relax pass first updates the rows for the bodies' new poses.
void solve_joints(const JointSolverContext& context, std::span<JointBlock> blocks, Pass pass);

/// Writes each joint's position, its reaction force and torque, and its other loads to its component.
void finish_joints(const JointSolverContext& context, std::span<JointBlock> blocks);

}  // namespace throng::detail::physics
