// A body as the solver sees it, and the conversions from and to the `RigidBody` component.
#pragma once

#include <throng/physics/step.hpp>

#include "physics/broad_phase/proxy.hpp"
#include "physics/math.hpp"

#include <cstdint>

namespace throng::detail::physics {

/// The world's settings, clamped to their ranges, and the length of this step.
struct StepParameters : PhysicsSettings {
  /// The time step, in seconds. It is 0 if the step is to be skipped.
  float duration = 0;

  [[nodiscard]] static StepParameters of(const PhysicsSettings& settings, float duration);
  [[nodiscard]] float substep() const { return duration / static_cast<float>(substeps); }
};

/// An awake body or character, for one step. A *body index* is a position in the list of these, which has the order of
/// the broad phase's awake layer.
///
/// Angular quantities are solved in *inertia-scaled space*. With B as `sqrt_inverse_inertia`, the world-space inverse
/// inertia is B Bᵀ, and the angular velocity is B times `scaled_angular_velocity`. The inertia is the identity in that
/// space, so a constraint row needs one angular vector for each body instead of two.
struct alignas(64) SolverBody {
  // The members that the broad phase reads come first, within one cache line.
  Entity entity = {};

  /// The centre of mass, in world space.
  Vec3 centre{0};

  /// The radius of a bounding sphere about `centre`.
  float radius = 0;

  // The world-space velocities at the start of the step, with the game's impulses applied.
  Vec3 velocity{0};
  Vec3 angular_velocity{0};

  /// How far rotation may move any point of the body in this step, in metres.
  float angular_travel = 0;

  /// The slot of its proxy in the `ProxyTable`.
  std::uint32_t slot = 0;

  /// Whether its motion was not finite, and was set to zero.
  bool was_stopped = false;
  bool is_trigger = false;

  /// The inverse mass, and the factor on angular impulses, which is 1 for a dynamic body. Both are 0 for a kinematic
  /// body or a character, which impulses do not move.
  float inverse_mass = 0;
  float angular_weight = 0;
  Matrix3 sqrt_inverse_inertia = Matrix3::diagonal(Vec3(1));
  Vec3 scaled_angular_velocity{0};

  /// The accelerations from gravity and the game's forces.
  Vec3 acceleration{0};
  Vec3 scaled_angular_acceleration{0};
  float linear_damping = 0;
  float angular_damping = 0;

  /// The rotation at the start of the step, which the proxy has only until the step moves it.
  Quat rotation{1, Vec3(0)};

  /// Reads the components of an awake collider. `body` is null for a character.
  [[nodiscard]] static SolverBody of(std::uint32_t slot, const Proxy& proxy, const RigidBody* body,
                                     const StepParameters& parameters);

  [[nodiscard]] Vec3 velocity_at(Vec3 point) const { return velocity + cross(angular_velocity, point - centre); }
};

/// A linear and an inertia-scaled angular velocity, or the displacement that they have caused in this step. Each half
/// is padded to four floats for SIMD.
struct alignas(32) Motion {
  Vec3 linear{0};
  float unused = 0;
  Vec3 angular{0};
  float also_unused = 0;
};

/// A body's pose and world-space velocities at the end of a step.
struct BodyState {
  RigidTransform pose;
  Vec3 velocity;
  Vec3 angular_velocity;

  /// How far the solver may have moved any point of the body, in metres, and the part of that which is from rotation.
  float travel = 0;
  float angular_travel = 0;

  /// Integrates the pose by the solver's displacement. A body whose result is not finite stays where it was, and stops.
  [[nodiscard]] static BodyState of(const SolverBody& solver_body, const Proxy& proxy, const Motion& motion,
                                    const Motion& displacement, float duration);
};

}  // namespace throng::detail::physics
