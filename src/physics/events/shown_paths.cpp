// A body's shown pose is the one that it had at the start of the step.
#include "physics/events/shown_paths.hpp"

#include "physics/events/event_sender.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

/// After lost snapshots, a body jumps by several steps' travel. A jump of more than this many is a teleport.
constexpr float max_steps_per_jump = 30;

/// Returns as much of a proxy as a trigger test reads, at a shown pose.
Proxy shown_proxy(const Proxy& proxy, const ShownPoses::Body& shown) {
  Proxy copy;
  copy.entity = proxy.entity;
  copy.is_trigger = proxy.is_trigger;
  copy.layers = proxy.layers;
  copy.collides_with = proxy.collides_with;
  copy.shape = proxy.shape;
  copy.max_extent = proxy.max_extent;
  copy.min_extent = proxy.min_extent;
  copy.local_centre_of_mass = proxy.local_centre_of_mass;
  copy.move_to({shown.centre - rotate(shown.rotation, proxy.local_centre_of_mass), shown.rotation});
  return copy;
}

const ShownPoses::Body* find_shown(std::span<const ShownPoses::Body> bodies, Entity entity) {
  const auto found = std::ranges::lower_bound(bodies, entity.index(), {},
                                              [](const ShownPoses::Body& body) { return body.entity.index(); });
  return found != bodies.end() && found->entity == entity ? &*found : nullptr;
}

}  // namespace

void ShownPaths::update(const CollisionContext& context, const NetworkView& network) {
  indices_.clear();
  proxies_.clear();
  paths_.clear();
  if (!network.is_client() || network.shown_poses == nullptr) return;
  ShownPoses& shown = *network.shown_poses;
  const std::vector<ShownPoses::Body> before = std::exchange(shown.bodies, {});
  if (context.table.trigger_slots().empty()) return;

  // When the client's clock adjusts, the view can step back by a tick. The bodies wait until it has caught up.
  const std::uint64_t view_tick = network.relay->view_tick;
  const bool waits = view_tick < shown.view_tick;
  shown.view_tick = std::max(shown.view_tick, view_tick);

  // The paths point to the proxies, which therefore must not move.
  proxies_.reserve(context.bodies.size());
  indices_.resize(context.bodies.size(), no_index);
  for (std::size_t index = 0; index < context.bodies.size(); ++index) {
    const SolverBody& body = context.bodies[index];
    const Proxy& proxy = context.table[body.slot];
    if (proxy.group == ProxyGroup::excluded || !network.interpolated.has(body.entity)) continue;
    const float travel = length(Path(proxy, body, proxy.shape.pose).translation());
    const ShownPoses::Body* last = find_shown(before, body.entity);
    const ShownPoses::Body& now = shown.bodies.emplace_back(
        waits && last != nullptr ? *last : ShownPoses::Body{body.entity, body.centre, body.rotation, travel});
    if (last == nullptr || length(now.centre - last->centre) > max_steps_per_jump * std::max(travel, last->travel))
      last = &now;

    SolverBody start = body;
    start.centre = last->centre;
    start.rotation = last->rotation;
    const Proxy& moved = proxies_.emplace_back(shown_proxy(proxy, now));
    indices_[index] = static_cast<std::uint32_t>(paths_.size());
    paths_.emplace_back(moved, start, moved.shape.pose);
  }
}

}  // namespace throng::detail::physics
