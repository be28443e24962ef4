// The joints of a world as edges between proxies, for the solver, the collision filter and the islands.
#pragma once

#include <throng/ecs/query.hpp>
#include <throng/physics/events.hpp>
#include <throng/physics/joint.hpp>

#include "physics/broad_phase/proxy_table.hpp"
#include "physics/joints/joint_definition.hpp"
#include "physics/narrow_phase/contact_cache.hpp"

#include <cstdint>
#include <vector>

namespace throng::detail::physics {

/// A valid joint whose two ends both exist.
struct JointEdge {
  /// The entity that has the `Joint` component.
  Entity joint_entity;

  // The proxy slots of the two ends. `other` is `no_index` for a joint to the world.
  std::uint32_t body;
  std::uint32_t other;

  /// A checksum of everything about the joint that could disturb a sleeping body at either end.
  std::uint64_t checksum;
};

struct JointEdges {
  /// The edges, in the order of the joint query.
  std::vector<JointEdge> edges;

  /// The sorted pairs of colliders that a joint keeps from colliding.
  std::vector<EntityPair> filtered_pairs;
  std::vector<PhysicsFault> faults;

  /// Replaces all three lists with the current joints and their faults.
  void collect(const Query<const Joint>& joints, const ProxyTable& table, const ColliderLookups& lookups);

  /// Whether a joint keeps the two colliders from colliding.
  [[nodiscard]] bool disables_collision(const Proxy& one, const Proxy& other) const {
    return std::ranges::binary_search(filtered_pairs, EntityPair::ordered(one.entity, other.entity));
  }
};

}  // namespace throng::detail::physics
