// Finds a character's obstacles and their velocities.
#include "physics/character/obstacles.hpp"

#include <algorithm>

namespace throng::detail::physics {

Obstacles::Obstacles(const ProxyTable& table, const ColliderLookups& lookups, const FastObstacles& fast,
                     const Proxy& character, float duration, Scratch& scratch, std::vector<const Proxy*>& storage)
    : table_(table),
      lookups_(lookups),
      fast_(fast),
      character_(character),
      duration_(duration),
      scratch_(scratch),
      gathered_(storage) {}

const Proxy* Obstacles::find(Entity entity) const {
  const Proxy* other = table_.find(entity);
  return other != nullptr && collides_with(*other) ? other : nullptr;
}

std::span<const Proxy* const> Obstacles::near(const Box& box) {
  if (merged(covered_, box) != covered_) gather(box);
  return gathered_;
}

void Obstacles::gather(const Box& box) {
  // The margin, in metres, takes in the casts for steps and for the ground, so that one search is usually enough.
  constexpr float margin = 0.6F;
  covered_ = merged(covered_, box.expanded(margin));
  gathered_.clear();
  for_each_in(covered_, [&](const Proxy& other) { gathered_.push_back(&other); });
  if (fast_.proxies.empty()) return;
  std::vector<std::uint32_t>& items = scratch_.indices;
  const std::size_t base = items.size();
  fast_.bvh.query_box(covered_, items);
  for (const std::uint32_t item : std::span(items).subspan(base)) {
    const Proxy* other = fast_.proxies[item];
    if (!other->bounds.overlaps(covered_) && collides_with(*other))
      gathered_.insert(std::ranges::lower_bound(gathered_, other->entity, {}, &Proxy::entity), other);
  }
  items.resize(base);
}

PointMotion Obstacles::motion_of(const Proxy& other, Vec3 start) const {
  PointMotion motion;
  for (Entity entity = other.entity; entity; entity = other.has_parent ? lookups_.parent_of(entity) : Entity()) {
    const Proxy* mover = table_.find(entity);
    if (mover == nullptr || mover->motion_type == MotionType::fixed) continue;
    if (mover->motion_type == MotionType::character) {
      motion.velocity += mover->ground_velocity;
      break;
    }
    if (mover->group == ProxyGroup::awake && lookups_.bodies.has(entity)) {
      const RigidBody& body = lookups_.bodies.get(entity);
      const Vec3 centre = mover->shape.pose.transform_point(mover->local_centre_of_mass) - body.velocity * duration_;
      const Vec3 arm = start - centre;
      const Vec3 orbit = (rotate(from_rotation_vector(body.angular_velocity * duration_), arm) - arm) / duration_;
      motion = {motion.velocity + body.velocity + orbit, motion.orbital_speed + length(orbit),
                motion.yaw_rate + body.angular_velocity.y};
    }

    // Only a plain kinematic body has the motion of its ancestors on top of its velocities.
    if (mover->motion_type == MotionType::dynamic || mover->is_animated) break;
  }
  return is_bounded(motion.velocity) ? motion : PointMotion{};
}

const Proxy* Obstacles::find_below(Vec3 point, float depth) const {
  ClosestHitCollector collector(depth);
  const auto filter = [&](const Proxy& other) {
    return other.motion_type != MotionType::character && collides_with(other);
  };
  cast_ray_in_world(table_, {point, -world_up}, filter, collector);
  return collector.result() ? collector.result()->proxy : nullptr;
}

}  // namespace throng::detail::physics
