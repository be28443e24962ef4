// The relative pose and motion of pairs of colliders. The narrow phase needs them for every pair in every step, so they
// are computed in SIMD lanes.
#pragma once

#include "physics/narrow_phase/narrow_phase.hpp"

#include <cstdint>
#include <span>

namespace throng::detail::physics {

/// How the smaller collider of a pair, *b*, lies and moves in the local space of the larger, *a*. The floats are
/// written in groups of four, so their order matters.
struct alignas(16) PairGeometry {
  RigidTransform pose;

  // The predicted travel of b in this step, in metres. It is the length of its translation, plus what rotation may add.
  float travel;
  Vec3 translation;
  float angular_travel;

  /// The unit normal from a to the bounding sphere of b, and their separation. If a is neither a box nor a sphere, or
  /// the centre of b is inside that box or at the centre of that sphere, the separation is minus infinity.
  Vec3 normal;
  float separation;

  // The proxy slots and the body indices. A static or sleeping collider has `no_index` for the latter.
  std::uint32_t slot_a;
  std::uint32_t slot_b;
  std::uint32_t body_a;
  std::uint32_t body_b;
  bool owner_is_a;
};

/// Starts to fetch what the narrow phase reads of a collider. `body` may be `no_index`.
[[gnu::always_inline]] inline void prefetch_collider(const CollisionContext& context, std::uint32_t slot,
                                                     std::uint32_t body) {
  const Proxy& proxy = context.table[slot];
  __builtin_prefetch(&proxy);
  __builtin_prefetch(&proxy.shape.pose.rotation);
  __builtin_prefetch(&proxy.max_extent);
  __builtin_prefetch(&proxy.ground);
  const SolverBody& solver_body = context.bodies[body != no_index ? body : 0];
  __builtin_prefetch(&solver_body);
  __builtin_prefetch(&solver_body.acceleration);
}

/// Writes the geometry of each pair to `results`, which must have room for all.
void find_pair_geometries(const CollisionContext& context, std::span<const NarrowPhase::OwnedPair> pairs,
                          std::span<PairGeometry> results);

/// Returns the geometry of one pair, with the same bits.
[[nodiscard]] PairGeometry find_pair_geometry(const CollisionContext& context, const NarrowPhase::OwnedPair& pair);

}  // namespace throng::detail::physics
