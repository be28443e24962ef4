// Pair finding and collision filtering.
#include "physics/broad_phase/broad_phase.hpp"

#include "core/internal/assert.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

/// A cheap test that rejects most of the pairs whose boxes overlap only at their corners.
bool bounding_spheres_overlap(const SolverBody& one, const SolverBody& other, float duration) {
  const float travel = length(one.velocity - other.velocity) * duration;
  return distance_squared(one.centre, other.centre) <= square(one.radius + other.radius + contact_margin + travel);
}

}  // namespace

Box speculative_bounds(const SolverBody& body, const Proxy& proxy, float duration) {
  const float angular_travel = proxy.shape.is_surface() ? 0 : std::min(body.angular_travel, proxy.min_extent);
  return swept(proxy.bounds, clamp_length(body.velocity * duration, proxy.min_extent))
      .expanded(contact_margin + angular_travel);
}

void find_pair_candidates(const CollisionContext& context, std::uint32_t body, std::initializer_list<ProxyGroup> groups,
                          std::vector<std::uint32_t>& items, std::vector<PairCandidate>& candidates) {
  THRONG_ASSERT(items.empty());
  THRONG_ASSERT(context.table.layer(ProxyGroup::awake).slots[body] == context.bodies[body].slot);
  const Box& box = context.table.layer(ProxyGroup::awake).boxes[body];
  candidates.clear();
  for (const ProxyGroup group : groups) {
    const BroadPhaseLayer& layer = context.table.layer(group);
    layer.bvh.query_box(box, items, group == ProxyGroup::awake ? body + 1 : 0);
    for (const std::uint32_t item : items) {
      if (group != ProxyGroup::awake) {
        candidates.push_back({context.table[layer.slots[item]].entity.index(), layer.slots[item], no_index});
      } else if (bounding_spheres_overlap(context.bodies[body], context.bodies[item], context.duration)) {
        candidates.push_back({context.bodies[item].entity.index(), layer.slots[item], item});
      }
    }
    items.clear();
  }
  std::ranges::sort(candidates, {}, &PairCandidate::entity_index);
}

bool should_collide(const CollisionContext& context, const Proxy& one, const Proxy& other) {
  if (one.is_trigger || other.is_trigger || !one.layers_match(other)) return false;
  if (one.motion_type != MotionType::dynamic && other.motion_type != MotionType::dynamic) return false;

  // A character is immovable to the solver, so a contact would pin its ground in place. It adds its weight instead.
  if (one.ground == other.entity || other.ground == one.entity) return false;
  if (one.is_attached_to(other, context.lookups) || other.is_attached_to(one, context.lookups)) return false;
  return !context.joints.disables_collision(one, other);
}

}  // namespace throng::detail::physics
