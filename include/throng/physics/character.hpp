// The kinematic character controller.
#pragma once

#include <throng/core/math.hpp>
#include <throng/ecs/describe.hpp>
#include <throng/ecs/entity.hpp>
#include <throng/physics/detail/solver_state.hpp>

namespace throng {

/// A character controller, for an entity with a capsule `Collider` and a `LocalTransform`. The entity must have no
/// `RigidBody`. It rides on its parent if it has one, and otherwise on whatever it stands on. Up is +y.
struct Character {
  /// The horizontal velocity that it tries to move at, in m/s, relative to the ground that it stands on. y is ignored.
  Vec3 walk{0};

  /// The speed of a jump, in m/s. It jumps in the next step if it is on the ground. Every step sets this back to 0.
  float jump = 0;

  /// The steepest slope that it can stand on, in radians. It is also the steepest staircase that it climbs.
  float max_slope = 50 * pi / 180;

  /// The highest ledge that it steps up or down, in metres.
  float step_height = 0.4F;

  /// The factor on the gravity of `PhysicsSettings` for this character.
  float gravity_scale = 1;

  /// The mass, in kilograms, that a dynamic body under it feels. It counts as at most ten times that body's mass.
  float mass = 80;

  /// The greatest force, in newtons, with which it pushes dynamic bodies.
  float strength = 1000;

  // Each step writes the remaining fields.

  /// The velocity of its jump or fall, without `walk`. In the air it includes the velocity of the ground that it left,
  /// but not that of a parent. On the ground it is 0. To launch the character, set it to a velocity with an upward
  /// part.
  Vec3 velocity{0};

  /// The entity that it stands on. It is null in the air, and on a client that has just been corrected, if that entity
  /// is not replicated. The next step finds it again.
  Entity ground = {};

  /// The unit normal of the ground that it last stood on.
  Vec3 ground_normal{0, 1, 0};

  /// The point at which it last touched the ground, in world space.
  Vec3 foothold{0};

  /// The velocity of the ground under it, in m/s. Bodies and other characters see it as moving at this velocity.
  /// On a dynamic body of less than twice its `mass` for each rider, it follows that body's velocity with a lag.
  Vec3 ground_velocity{0};

  /// What the physics keeps from one step to the next. It is opaque, so leave it out of initialisers.
  detail::physics::Opaque<detail::physics::CharacterSolverState> solver_state = {};

  /// Whether it stood on anything after the last step. Unlike `ground`, this is always right on a client.
  [[nodiscard]] bool is_grounded() const;
};
THRONG_DETAIL_DESCRIBE_WITH_SOLVER_STATE(Character, "throng.Character", walk, jump, max_slope, step_height,
                                         gravity_scale, mass, strength, velocity, ground, ground_normal, foothold,
                                         ground_velocity);

}  // namespace throng
