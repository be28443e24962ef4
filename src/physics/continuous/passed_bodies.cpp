// Both tests cast a line from the victim's centre of mass at the pusher: along the push, or to a jointed body.
#include "physics/continuous/passed_bodies.hpp"

#include "physics/joints/joint_edges.hpp"
#include "physics/query/shape_queries.hpp"

#include <algorithm>
#include <tuple>

namespace throng::detail::physics {
namespace {

/// A body that is further than this behind its pusher, in metres, has been let go, unless it is jointed to one that
/// has not, for which the second limit holds.
constexpr float max_distance_behind = 0.5F;
constexpr float max_limb_distance_behind = 5;

bool is_awake_and_dynamic(const Proxy* proxy) {
  return proxy != nullptr && proxy->group == ProxyGroup::awake && proxy->motion_type == MotionType::dynamic;
}

Vec3 world_centre_of(const Proxy& proxy) { return proxy.shape.pose.transform_point(proxy.local_centre_of_mass); }

bool line_meets(const Proxy& pusher, Vec3 from, Vec3 translation, Scratch& scratch) {
  constexpr float line_radius = 0.001F;
  return cast_shape(pusher.shape, {ConvexShape::sphere(from, line_radius), translation}, 1, scratch).has_value();
}

/// Whether a body lies inside its pusher, or at most `distance` metres behind it. Only a convex pusher has a far side:
/// in any other, the line may meet the opposite wall of a room.
bool lies_behind(const Proxy& pusher, const Proxy& body, Vec3 push, float distance, Scratch& scratch) {
  return pusher.shape.piece_count() == 1 &&
         line_meets(pusher, world_centre_of(body), push * (body.max_extent + distance), scratch);
}

/// Adds the victim of a crush to `passed` if it belongs there, and follows its joints to the bodies that share the
/// crush.
void add_passed_bodies(const CollisionContext& context, const Crush& crush, std::vector<Crush>& passed,
                       Scratch& scratch) {
  const Proxy& pusher = *context.table.find(crush.pusher);
  const Vec3 push = pusher.shape.pose.transform_direction(crush.normal);
  std::vector<const Proxy*> pending{context.table.find(crush.victim)};
  const auto is_listed = [&](const Proxy& body) {
    return std::ranges::binary_search(passed, std::pair(body.entity, crush.pusher), {}, &Crush::key);
  };
  const auto add = [&](const Proxy& body) {
    if (is_listed(body)) return;
    add_crush(passed, {body.entity, crush.pusher, crush.normal, Vec3(0), body.shape.pose.position});
    pending.push_back(&body);
  };
  if (is_listed(*pending[0])) return;
  if (lies_behind(pusher, *pending[0], push, max_distance_behind, scratch)) add(*pending[0]);
  while (!pending.empty()) {
    const Proxy& body = *pending.back();
    pending.pop_back();
    context.joints.for_each_active(body.entity, [&](const JointEdge& edge) {
      const Proxy* other = context.table.find(edge.ends[1 - edge.side_of(body.entity)]);
      if (!edge.shares_crushes || !is_awake_and_dynamic(other) || !should_collide(context, *other, pusher)) return;
      if (line_meets(pusher, world_centre_of(body), world_centre_of(*other) - world_centre_of(body), scratch) ||
          (is_listed(body) && lies_behind(pusher, *other, push, max_limb_distance_behind, scratch))) {
        add(body);
        add(*other);
      }
    });
  }
}

}  // namespace

std::vector<Crush> find_passed_bodies(const CollisionContext& context, std::span<const Crush> crushes) {
  std::vector<Crush> usable;
  std::ranges::copy_if(crushes, std::back_inserter(usable), [&](const Crush& crush) {
    const Proxy* victim = context.table.find(crush.victim);
    const Proxy* pusher = context.table.find(crush.pusher);
    return is_awake_and_dynamic(victim) && pusher != nullptr && crush.holds_at(victim->shape.pose.position) &&
           should_collide(context, *victim, *pusher);
  });

  // Jointed bodies may disagree. Any fixed order lets one direction prevail among them, and this one prefers the top.
  std::ranges::sort(usable, {}, [](const Crush& crush) {
    return std::tuple(-crush.normal.y, crush.normal.x, crush.normal.z, crush.key());
  });
  std::vector<Crush> passed;
  Scratch scratch;
  for (const Crush& crush : usable) add_passed_bodies(context, crush, passed, scratch);
  return passed;
}

}  // namespace throng::detail::physics
