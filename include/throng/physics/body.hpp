#pragma once

#include <throng/core/math.hpp>
#include <throng/ecs/describe.hpp>
#include <throng/physics/shape.hpp>
#include <throng/spatial/options.hpp>

#include <cstdint>

namespace throng {

/// Faster bodies are slowed to these, in m/s and radians a second.
inline constexpr float max_body_speed = 1000;
inline constexpr float max_body_spin = 200;

/// The range of a dynamic body's mass, in kilograms.
inline constexpr float min_body_mass = 1e-9F;
inline constexpr float max_body_mass = 1e15F;

/// Makes an entity solid where its transform puts it. Without a `RigidBody` or a `Character` it is static.
struct Collider {
  /// The transform's scale stretches it.
  Shape shape = {};

  /// In kg/m³.
  float density = 1000;

  /// Two colliders have the geometric mean of theirs.
  float friction = 0.5F;

  /// The share of the speed that a bounce gives back. Two colliders have the greater of theirs.
  float restitution = 0;

  /// Two colliders meet only if each has a bit of its `layers` in the other's `collides_with`.
  std::uint32_t layers = 1;
  std::uint32_t collides_with = all_layers;

  /// Then things pass through it, and it sends `TriggerEvent`s.
  bool is_trigger = false;

  /// Whether its contacts send `ContactEvent`s.
  bool reports_contacts = false;
};
THRONG_DESCRIBE(Collider, "throng.Collider", shape, density, friction, restitution, layers, collides_with, is_trigger,
                reports_contacts);

/// What moves a body.
enum class BodyKind : std::uint8_t {
  dynamic,

  /// It moves by its velocities, and nothing stops it.
  kinematic
};
THRONG_DESCRIBE_ENUM(BodyKind, "throng.BodyKind", dynamic, kinematic);

/// Makes an entity with a `Collider` and a `LocalTransform` move. Directions are along the world's axes.
/// Any change to those three that could move it wakes it.
struct RigidBody {
  /// Dynamic by default: forces and contacts move it.
  BodyKind kind = BodyKind::dynamic;

  /// Of its centre of mass.
  Vec3 velocity{0};

  /// Its axis, with a length in radians a second.
  Vec3 angular_velocity{0};

  /// In kilograms, or 0 for the collider's density times its volume.
  float mass = 0;

  /// The rate at which each velocity decays: after t seconds, about exp(-damping t) of it is left.
  float linear_damping = 0;
  float angular_damping = 0.05F;

  /// It multiplies the gravity of `PhysicsSettings`.
  float gravity_scale = 1;

  /// If not, it keeps its rotation whatever hits it.
  bool can_turn = true;

  /// If not, all that touches it stays awake too.
  bool can_sleep = true;

  /// What the next step applies, and then clears. The `add` functions fill it.
  struct Push {
    /// The sums of what acts at the centre of mass, at the entity's position, and about them.
    Vec3 through_centre{0};
    Vec3 through_origin{0};
    Vec3 turning{0};
  };

  /// Forces and torques, and then impulses.
  Push force = {};
  Push impulse = {};

  /// Kept by the steps, and of no use to anything else.
  float rest_time = 0;
  std::uint64_t sleep_key = 0;

  /// In newtons, for the next step.
  void add_force(Vec3 newtons) { force.through_centre += newtons; }

  /// In newton metres, for the next step.
  void add_torque(Vec3 newton_metres) { force.turning += newton_metres; }

  /// In kg m/s.
  void add_impulse(Vec3 momentum) { impulse.through_centre += momentum; }

  /// In kg m²/s.
  void add_angular_impulse(Vec3 angular_momentum) { impulse.turning += angular_momentum; }

  // These two act at `offset` from the entity's position.
  void add_force_at(Vec3 newtons, Vec3 offset) {
    force.through_origin += newtons;
    force.turning += glm::cross(offset, newtons);
  }
  void add_impulse_at(Vec3 momentum, Vec3 offset) {
    impulse.through_origin += momentum;
    impulse.turning += glm::cross(offset, momentum);
  }

  /// As of the last step.
  [[nodiscard]] bool is_asleep() const { return sleep_key != 0; }

  /// Wakes it, and all that touches it, in the next step.
  void wake() {
    rest_time = 0;
    sleep_key = 0;
  }
};
THRONG_DESCRIBE(RigidBody::Push, "throng.Push", through_centre, through_origin, turning);
THRONG_DESCRIBE(RigidBody, "throng.RigidBody", kind, velocity, angular_velocity, mass, linear_damping, angular_damping,
                gravity_scale, can_turn, can_sleep, force, impulse, rest_time, sleep_key);

}  // namespace throng
