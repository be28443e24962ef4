#pragma once

#include <throng/physics/step.hpp>

#include "physics/algebra.hpp"
#include "physics/proxy.hpp"

#include <cstdint>

namespace throng::detail::physics {

/// The settings, within their ranges, and the length of this step.
struct StepRules : PhysicsSettings {
  float duration = 0;

  [[nodiscard]] static StepRules of(const PhysicsSettings& settings, float duration);
  [[nodiscard]] float substep() const { return duration / static_cast<float>(substeps); }
};

/// An awake body or character, during one step. Movers are in the order of the awake layer.
///
/// The solver sees each spin through the root of the body's inertia: with `basis` B, the angular velocity is B `spin`,
/// and the inverse inertia B Bᵀ. A constraint then needs one vector for each body where it would need two.
struct alignas(64) Mover {
  // What the search for pairs reads comes first, in one cache line.
  Entity entity = {};
  Vec3 centre{0};

  /// Of a sphere about the centre that holds it.
  float radius = 0;

  // With this step's impulses.
  Vec3 velocity{0};
  Vec3 angular_velocity{0};

  /// How far a point of it may move in this step by turning.
  float swing = 0;
  std::uint32_t slot = 0;

  /// Whether its motion was not finite.
  bool was_stopped = false;

  /// Both are 0 for what cannot be pushed. Otherwise the second is 1.
  float inverse_mass = 0;
  float spin_weight = 0;
  Matrix basis = Matrix::diagonal(Vec3(1));
  Vec3 spin{0};

  Vec3 acceleration{0};
  Vec3 spin_acceleration{0};
  float linear_damping = 0;
  float angular_damping = 0;

  /// `body` is null for a character.
  [[nodiscard]] static Mover of(std::uint32_t slot, const Proxy& proxy, const RigidBody* body, const StepRules& rules);

  [[nodiscard]] Vec3 velocity_at(Vec3 point) const { return velocity + cross(angular_velocity, point - centre); }
};

/// A velocity and a spin, or how far those have carried a mover. Each half is one group of four floats.
struct alignas(32) Motion {
  Vec3 linear{0};
  float unused = 0;
  Vec3 angular{0};
  float also_unused = 0;
};

/// Where a mover ends its step, and how it moves on.
struct Arrival {
  RigidTransform pose;
  Vec3 velocity;
  Vec3 angular_velocity;

  [[nodiscard]] static Arrival of(const Mover& mover, const Proxy& proxy, const Motion& motion, const Motion& travel,
                                  float duration);
};

}  // namespace throng::detail::physics
