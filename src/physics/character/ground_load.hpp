// What a character and the dynamic body under it do to each other.
//
// The character is not in the solver, so its weight alone would shoot a light body out from under it, and it would then
// ride along for free. So it also has inertia: it is a point mass at its foothold that moves at `ground_velocity`, and
// in each step it has a perfectly inelastic collision with the body there. A foothold that is held up bears the whole
// weight. One that gives way does so about as fast as the two would fall together.
#pragma once

#include <throng/physics/character.hpp>

#include "physics/broad_phase/proxy_table.hpp"
#include "physics/solver/solver_body.hpp"

#include <optional>
#include <vector>

namespace throng::detail::physics {

/// A light body that gets ahead of a character by more than this speed, in m/s, slips from under it.
inline constexpr float max_slip_speed = 1;

/// Whether a collider is a dynamic body that is too light to carry a character without being slowed by it.
[[nodiscard]] inline bool is_light_for(const Proxy& ground, const Character& character) {
  return ground.motion_type == MotionType::dynamic && ground.mass < 2 * character.mass;
}

struct GroundLoad {
  /// The weight on the foothold in the next step, in newtons, and the impulse of the collision there, in kg m/s. Spread
  /// over the step as a force, that would come too late for a plank that rocks quickly, and keep it rocking.
  Vec3 force;
  Vec3 impulse{0};

  /// The velocity that the ground has given the character. It is empty if the ground is asleep, or so heavy that the
  /// character simply moves with it.
  std::optional<Vec3> velocity = {};
};

class GroundLoads {
 public:
  /// Notes which dynamic bodies the characters begin the step on.
  GroundLoads(const ProxyTable& table, const Lookup<const RigidBody>& bodies, const StepParameters& parameters);

  /// Returns the load of a character that moves at `velocity`, on a dynamic body at the end of the step.
  [[nodiscard]] GroundLoad load_on(const Proxy& ground, Vec3 foothold, const Character& character, Vec3 velocity) const;

 private:
  const ProxyTable& table_;
  const Lookup<const RigidBody>& bodies_;
  const StepParameters& parameters_;

  /// The sorted dynamic grounds, once for each character that stands on them.
  std::vector<Entity> grounds_;
};

}  // namespace throng::detail::physics
