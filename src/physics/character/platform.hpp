// How the ground under a character has moved in this step.
#pragma once

#include <throng/physics/character.hpp>

#include "physics/character/obstacles.hpp"

#include <optional>

namespace throng::detail::physics {

/// The collider that a character began the step on, which may stand still.
struct Platform {
  const Proxy* proxy;

  /// How far it has carried the character, in metres, and at what velocity.
  Vec3 displacement;
  Vec3 velocity;
};

/// Returns the collider that best fits a character's `ground_pose` and `foothold`, or null if none comes close. Call it
/// before the bodies move.
[[nodiscard]] const Proxy* find_ground_by_pose(const Character& character, const Obstacles& obstacles);

/// Returns nothing if the character is in the air, if its ground is gone, or if either of the two was teleported.
[[nodiscard]] std::optional<Platform> find_platform(const Character& character, const Obstacles& obstacles);

/// Updates the `ground_velocity` of a character in the air from what is below it. If that is the turntable that it
/// jumped from, its `velocity` turns too, so that it comes down where it would on still ground.
void follow_ground_below(Character& character, const Obstacles& obstacles);

}  // namespace throng::detail::physics
