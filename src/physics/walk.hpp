#pragma once

#include <throng/physics/character.hpp>

#include "physics/mover.hpp"
#include "physics/proxy_table.hpp"
#include "physics/surface.hpp"

#include <vector>

namespace throng::detail::physics {

/// What a character does to a dynamic body in the next step.
struct Shove {
  Entity body;

  /// Through its centre.
  Vec3 impulse;

  /// At an offset from its position.
  Vec3 force;
  Vec3 offset;
};

/// Takes a character through one step, among colliders that stand still meanwhile. Returns its new position.
[[nodiscard]] Vec3 walk(const ProxyTable& table, const ColliderLookups& lookups, const StepRules& rules,
                        const Proxy& proxy, Character& character, Spare& spare, std::vector<Shove>& shoves);

}  // namespace throng::detail::physics
