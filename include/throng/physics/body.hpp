// Colliders and rigid bodies.
#pragma once

#include <throng/core/geometry.hpp>
#include <throng/ecs/described_geometry.hpp>
#include <throng/physics/detail/solver_state.hpp>
#include <throng/physics/shape.hpp>
#include <throng/spatial/options.hpp>

#include <cstdint>

namespace throng {

/// The limits to which a body's speed, in m/s, and its angular speed, in radians a second, are clamped.
inline constexpr float max_body_speed = 1000;
inline constexpr float max_body_spin = 200;

/// The range of a dynamic body's mass, in kilograms.
inline constexpr float min_body_mass = 1e-9F;
inline constexpr float max_body_mass = 1e15F;

/// The default of `Collider::rolling_resistance`.
inline constexpr float default_rolling_resistance = 0.01F;

/// Gives an entity a collision shape, at its transform. Without a `RigidBody` or a `Character`, the entity is static.
struct Collider {
  /// The shape, which is multiplied by the transform's scale.
  Shape shape = {};

  /// The density in kg/m³, which gives a dynamic body its mass.
  float density = 1000;

  /// The coefficient of friction, from 0 up. A contact uses the geometric mean of its two colliders'.
  float friction = 0.5F;

  /// The bounciness, from 0 to 1: the fraction of the impact speed that a bounce returns. A contact uses the greater of
  /// its two colliders'.
  float restitution = 0;

  /// The collision filter. Two colliders interact only if each has a bit of its `layers` in the other's
  /// `collides_with`.
  std::uint32_t layers = 1;
  std::uint32_t collides_with = all_layers;

  /// Whether it is a trigger, or sensor: things pass through it, and it sends `TriggerEvent`s.
  bool is_trigger = false;

  /// Whether its contacts send `ContactEvent`s.
  bool reports_contacts = false;

  /// The coefficient of rolling resistance, from 0 up: the greatest torque against rolling and spinning, over the
  /// normal force times the radius. It acts where either collider has a sphere, a capsule or a cylinder. A contact uses
  /// the geometric mean of its two colliders', so 0 on either turns it off.
  float rolling_resistance = default_rolling_resistance;
};
THRONG_DESCRIBE(Collider, "throng.Collider", shape, density, friction, restitution, layers, collides_with, is_trigger,
                reports_contacts, rolling_resistance);

/// The motion type of a body.
enum class BodyKind : std::uint8_t {
  /// Gravity, forces, contacts and joints move it.
  dynamic,

  /// It moves only by its velocities. It pushes dynamic bodies, and nothing stops it.
  kinematic,

  /// A kinematic body that follows its transform. When an animation, a system or a parent has moved it, the step takes
  /// it from its last pose to the new one, so that it carries and pushes what it touches. The step sets its velocities.
  animated
};
THRONG_DESCRIBE_ENUM(BodyKind, "throng.BodyKind", dynamic, kinematic, animated);

/// Makes an entity with a `Collider` and a `LocalTransform` a moving body. All vectors are in world space. Any change
/// to these three components that could move a sleeping body wakes it.
struct RigidBody {
  /// What moves the body.
  BodyKind kind = BodyKind::dynamic;

  /// The velocity of the centre of mass, in m/s.
  Vec3 velocity{0};

  /// The axis of rotation, with a length that is the angular speed in radians a second.
  Vec3 angular_velocity{0};

  /// The mass in kilograms, or 0 to use the collider's density times its volume.
  float mass = 0;

  /// The rate at which each velocity decays: after t seconds, about exp(-damping * t) of it is left.
  float linear_damping = 0;
  float angular_damping = 0.05F;

  /// The factor on the gravity of `PhysicsSettings` for this body.
  float gravity_scale = 1;

  /// If this is false, the body's rotation is locked.
  bool can_turn = true;

  /// If this is false, the body never sleeps, and neither does anything that touches it.
  bool can_sleep = true;

  /// An accumulator of forces or of impulses, which the next step applies and then clears. The `add` functions fill it.
  struct Push {
    /// The sum that acts at the centre of mass, the sum that acts at the entity's position, and the sum of the torques.
    Vec3 through_centre{0};
    Vec3 through_origin{0};
    Vec3 turning{0};
  };

  /// The forces and the impulses that wait for the next step.
  Push force = {};
  Push impulse = {};

  /// What the physics keeps from one step to the next. It is opaque, so leave it out of initialisers.
  detail::physics::Opaque<detail::physics::BodySolverState> solver_state = {};

  /// Applies a force at the centre of mass, in newtons, during the next step.
  void add_force(Vec3 newtons) { force.through_centre += newtons; }

  /// Applies a torque, in newton metres, during the next step.
  void add_torque(Vec3 newton_metres) { force.turning += newton_metres; }

  /// Applies an impulse at the centre of mass, in kg m/s, at the start of the next step.
  void add_impulse(Vec3 momentum) { impulse.through_centre += momentum; }

  /// Applies an angular impulse, in kg m²/s, at the start of the next step.
  void add_angular_impulse(Vec3 angular_momentum) { impulse.turning += angular_momentum; }

  // These two apply a force or an impulse at a point, which is the entity's position plus the world-space `offset`.
  void add_force_at(Vec3 newtons, Vec3 offset) {
    force.through_origin += newtons;
    force.turning += glm::cross(offset, newtons);
  }
  void add_impulse_at(Vec3 momentum, Vec3 offset) {
    impulse.through_origin += momentum;
    impulse.turning += glm::cross(offset, momentum);
  }

  /// Whether the body was asleep after the last step.
  [[nodiscard]] bool is_asleep() const;

  /// Stops the body and puts it to sleep where it is, until something disturbs it. Use it for a level's loose objects,
  /// so that they cost nothing from the first step on.
  void sleep();

  /// Wakes the body, and in the next step everything that touches it.
  void wake();

  /// Makes an animated body jump to its transform in the next step, and so neither carry nor push anything on the way.
  void teleport();
};
THRONG_DESCRIBE(RigidBody::Push, "throng.Push", through_centre, through_origin, turning);
THRONG_DETAIL_DESCRIBE_WITH_SOLVER_STATE(RigidBody, "throng.RigidBody", kind, velocity, angular_velocity, mass,
                                         linear_damping, angular_damping, gravity_scale, can_turn, can_sleep, force,
                                         impulse);

}  // namespace throng
