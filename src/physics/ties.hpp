#pragma once

#include <throng/ecs/query.hpp>
#include <throng/physics/events.hpp>
#include <throng/physics/joint.hpp>

#include "physics/memory.hpp"
#include "physics/proxy_table.hpp"

#include <cstdint>
#include <vector>

namespace throng::detail::physics {

/// A sound joint between two things that are there.
struct Tie {
  /// The entity that has the joint.
  Entity holder;

  // Slots. `other` is `no_index` for the world.
  std::uint32_t body;
  std::uint32_t other;

  /// Of all that could disturb a sleeper at either end.
  std::uint64_t stamp;
};

struct Ties {
  /// In the order of the query.
  std::vector<Tie> all;

  /// The pairs that do not collide, in order.
  std::vector<EntityPair> jointed;
  std::vector<PhysicsFault> faults;

  void gather(const Query<const Joint>& joints, const ProxyTable& table, const ColliderLookups& lookups);
};

[[nodiscard]] bool is_sound(const Joint& joint);

/// Ties the two as they stand, unless they are tied already.
void attach(Joint& joint, const RigidTransform& body, const RigidTransform& other);

}  // namespace throng::detail::physics
