// The events that a step sends: contacts, triggers and faults. Within a step, those of one type are sorted by entity.
#pragma once

#include <throng/core/math.hpp>
#include <throng/ecs/describe.hpp>
#include <throng/ecs/entity.hpp>

#include <cstdint>
#include <string_view>

namespace throng {

/// Whether two colliders have just begun or just stopped touching. Other engines call these enter and exit.
enum class TouchPhase : std::uint8_t { began, ended };
THRONG_DESCRIBE_ENUM(TouchPhase, "throng.TouchPhase", began, ended);

/// A collision event: two colliders began or stopped touching. It is sent if one of them is dynamic, and one has
/// `reports_contacts`. Every `began` gets an `ended`, even if one of the two is destroyed, so an entity here may be
/// dead.
struct ContactEvent {
  /// Whether the contact began or ended.
  TouchPhase phase = TouchPhase::began;

  /// The two entities, with the lower handle first.
  Entity first = {};
  Entity second = {};

  /// The point of contact, in world space. This and the next two are 0 when the contact ends.
  Vec3 point{0};

  /// The unit normal, from `first` to `second`.
  Vec3 normal{0};

  /// The speed of the impact along the normal, in m/s.
  float speed = 0;
};
THRONG_DESCRIBE(ContactEvent, "throng.ContactEvent", phase, first, second, point, normal, speed);

/// A collider entered or left a trigger, judged by the poses at the end of the step. If it passed right through within
/// the step, it sends `began` and then `ended`. At least one of the two is not static. Triggers do not detect each
/// other.
struct TriggerEvent {
  /// Whether the overlap began or ended.
  TouchPhase phase = TouchPhase::began;

  /// The trigger, and the collider that entered or left it. When the overlap ends, either may be dead.
  Entity trigger = {};
  Entity visitor = {};
};
THRONG_DESCRIBE(TriggerEvent, "throng.TriggerEvent", phase, trigger, visitor);

/// What is wrong with an entity. `PhysicsFault::text` explains each kind.
enum class FaultKind : std::uint8_t {
  // With these, the collider is ignored.
  shape,
  placement,
  material,

  // With these, the entity is treated as static.
  mass,
  dynamic_surface,
  no_transform,
  character,

  // With the first of these the body does not move, and with the second it is stopped.
  no_collider,
  motion,

  // With this, the joint is ignored.
  joint
};
THRONG_DESCRIBE_ENUM(FaultKind, "throng.FaultKind", shape, placement, material, mass, dynamic_surface, no_transform,
                     character, no_collider, motion, joint);

/// Reports that an entity cannot be simulated as it is. It is sent in every step until the cause is fixed.
struct PhysicsFault {
  /// The entity, and what is wrong with it.
  Entity entity = {};
  FaultKind kind = FaultKind::shape;

  /// Returns a message that says what is wrong, and how to fix it.
  [[nodiscard]] std::string_view text() const;
};
THRONG_DESCRIBE(PhysicsFault, "throng.PhysicsFault", entity, kind);

}  // namespace throng
