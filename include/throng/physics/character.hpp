#pragma once

#include <throng/core/math.hpp>
#include <throng/ecs/describe.hpp>
#include <throng/ecs/entity.hpp>

namespace throng {

/// Makes an entity with a capsule `Collider` and a `LocalTransform` walk. It has no `RigidBody` and no parent. Up is
/// +y.
struct Character {
  /// The velocity at which it wants to move, within the ground that it stands on. Its y is not used.
  Vec3 walk{0};

  /// If it stands on the ground, the next step makes it leave at this speed. Each step clears it.
  float jump = 0;

  /// The steepest ground that it stands on, in radians.
  float max_slope = 50 * pi / 180;

  /// The highest ledge that it steps up or down.
  float step_height = 0.4F;

  /// It multiplies the gravity of `PhysicsSettings`.
  float gravity_scale = 1;

  /// In kilograms. It weighs on the body that it stands on.
  float mass = 80;

  /// The most force, in newtons, with which it pushes bodies.
  float strength = 1000;

  // The rest is kept by the steps.

  /// That of its jump or fall, apart from its walk. On the ground it is 0. Give it an upward part to throw it.
  Vec3 velocity{0};

  /// Null in the air.
  Entity ground = {};

  /// Of what it stands on.
  Vec3 ground_normal{0, 1, 0};

  /// Where it touches the ground, in the world's space and in the ground's.
  Vec3 foothold{0};
  Vec3 foothold_in_ground{0};

  /// Whether it stood on anything after the last step.
  [[nodiscard]] bool is_grounded() const { return static_cast<bool>(ground); }
};
THRONG_DESCRIBE(Character, "throng.Character", walk, jump, max_slope, step_height, gravity_scale, mass, strength,
                velocity, ground, ground_normal, foothold, foothold_in_ground);

}  // namespace throng
