// Speculative bounds and collision filtering.
#include "physics/broad_phase/broad_phase.hpp"

#include <algorithm>

namespace throng::detail::physics {

Box speculative_bounds(const SolverBody& body, const Proxy& proxy, float duration) {
  const float angular_travel = proxy.shape.is_surface() ? 0 : std::min(body.angular_travel, proxy.min_extent);
  return swept(proxy.bounds, glm::clamp(body.velocity * duration, -proxy.min_extent, proxy.min_extent))
      .expanded(contact_margin + angular_travel);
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
