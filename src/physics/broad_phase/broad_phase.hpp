// The broad phase finds the pairs of colliders that may touch in this step.
//
// Every collider has a proxy (proxy.hpp). The proxy table (proxy_table.hpp) keeps the static, the sleeping and the
// awake proxies in three layers, each with a BVH (bvh.hpp). In every step each awake body queries the layers with its
// speculative bounds (pair_finder.hpp). No list of pairs is kept between steps, so there is none to rebuild after a
// restore.
#pragma once

#include "physics/broad_phase/proxy_table.hpp"
#include "physics/joints/joint_edges.hpp"
#include "physics/narrow_phase/contact_cache.hpp"
#include "physics/solver/solver_body.hpp"

#include <cstdint>
#include <span>

namespace throng::detail::physics {

/// Everything that collision detection reads during a step. It owns nothing.
struct CollisionContext {
  const ProxyTable& table;
  const ColliderLookups& lookups;
  std::span<const SolverBody> bodies;

  const JointEdges& joints;

  // The time step, in seconds, and the number of substeps that the solver divides it into.
  float duration;
  std::uint32_t substeps = 1;

  /// The bodies that were put to sleep from outside since the last step, sorted.
  std::span<const Entity> new_sleepers = {};

  /// See `PhysicsSettings::max_push_speed`.
  float max_push_speed = 0;
};

/// A collider whose bounds overlap those of the body that made the query.
struct PairCandidate {
  std::uint32_t entity_index;
  std::uint32_t slot;

  /// Its body index, or `no_index` if it is static or asleep.
  std::uint32_t body;
};

/// Returns a box around everything that a body can have a contact with in this step: its bounds, widened by its
/// predicted motion and the contact margin.
[[nodiscard]] Box speculative_bounds(const SolverBody& body, const Proxy& proxy, float duration);

/// The collision filter: whether two colliders get contacts.
[[nodiscard]] bool should_collide(const CollisionContext& context, const Proxy& one, const Proxy& other);

}  // namespace throng::detail::physics
