// What a step sends. Within one step, the events of a type are in the order of their entities.
#pragma once

#include <throng/core/math.hpp>
#include <throng/ecs/describe.hpp>
#include <throng/ecs/entity.hpp>

#include <cstdint>
#include <string_view>

namespace throng {

/// Whether a touch has just begun or just ended.
enum class TouchPhase : std::uint8_t { began, ended };
THRONG_DESCRIBE_ENUM(TouchPhase, "throng.TouchPhase", began, ended);

/// Two colliders began or ceased to touch. One of them `reports_contacts`, and one is dynamic. Each beginning gets an
/// end, also when one of the two is destroyed, so an entity here may be dead.
struct ContactEvent {
  /// Which of the two it is.
  TouchPhase phase = TouchPhase::began;

  /// The lesser of the two handles comes first.
  Entity first = {};
  Entity second = {};

  // These are 0 at the end.
  Vec3 point{0};

  /// From the first to the second.
  Vec3 normal{0};

  /// At which they met, in m/s.
  float speed = 0;
};
THRONG_DESCRIBE(ContactEvent, "throng.ContactEvent", phase, first, second, point, normal, speed);

/// A collider began or ceased to overlap a trigger. One of the two is not static. Triggers do not see each other.
struct TriggerEvent {
  /// Which of the two it is.
  TouchPhase phase = TouchPhase::began;

  /// The trigger, and what came into it or left it. At the end, either may be dead.
  Entity trigger = {};
  Entity visitor = {};
};
THRONG_DESCRIBE(TriggerEvent, "throng.TriggerEvent", phase, trigger, visitor);

/// What is wrong with an entity. `PhysicsFault::text` explains each.
enum class FaultKind : std::uint8_t {
  // The collider is left out.
  shape,
  placement,
  material,

  // It is static.
  mass,
  dynamic_surface,
  no_transform,
  character,

  // The body has none, or is stopped.
  no_collider,
  motion,

  // The joint is left out.
  joint
};
THRONG_DESCRIBE_ENUM(FaultKind, "throng.FaultKind", shape, placement, material, mass, dynamic_surface, no_transform,
                     character, no_collider, motion, joint);

/// An entity cannot be simulated as it is. It is sent in each step for as long as that holds.
struct PhysicsFault {
  /// What cannot be simulated, and why.
  Entity entity = {};
  FaultKind kind = FaultKind::shape;

  /// What is wrong, and how to mend it.
  [[nodiscard]] std::string_view text() const;
};
THRONG_DESCRIBE(PhysicsFault, "throng.PhysicsFault", entity, kind);

}  // namespace throng
