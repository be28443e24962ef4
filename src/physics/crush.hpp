// The record of a collider that has been forced into a body or a character. It is part of the contact cache.
#pragma once

#include <throng/ecs/describe.hpp>
#include <throng/ecs/entity.hpp>

#include "physics/math.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace throng::detail::physics {

/// Remembers on which side of a collider, the pusher, a crushed body or character belongs. Their overlap
/// does not tell, once the pusher is more than halfway in.
struct Crush {
  Entity victim = {};
  Entity pusher = {};

  // The unit direction of the push and, for a character, a position at which it would be clear of the pusher. Both are
  // in the pusher's local space.
  Vec3 normal{0};
  Vec3 clear_position{0};

  /// Where the last step left the victim: in world space for a body, and relative to its parent for a character.
  Vec3 victim_position{0};

  /// The sort key.
  [[nodiscard]] std::pair<Entity, Entity> key() const { return {victim, pusher}; }

  /// Whether it still holds for a victim that begins a step at `position`. It does not after a teleport, or if its
  /// numbers are out of range, as those from a loaded file may be.
  [[nodiscard]] bool holds_at(Vec3 position) const {
    constexpr float max_nudge = 0.1F;
    return length(position - victim_position) <= max_nudge && in_range(length_squared(normal), 0.99F, 1.01F) &&
           is_bounded(clear_position);
  }
};
THRONG_DESCRIBE(Crush, "throng.Crush", victim, pusher, normal, clear_position, victim_position);

/// Inserts a crush into a sorted list, unless that has one of the same two colliders.
inline void add_crush(std::vector<Crush>& crushes, const Crush& crush) {
  const auto place = std::ranges::lower_bound(crushes, crush.key(), {}, &Crush::key);
  if (place == crushes.end() || place->key() != crush.key()) crushes.insert(place, crush);
}

}  // namespace throng::detail::physics
