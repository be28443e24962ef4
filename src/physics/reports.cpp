#include "physics/reports.hpp"

#include <throng/physics/events.hpp>

#include <algorithm>
#include <tuple>

namespace throng {
namespace detail::physics {
namespace {

/// A contact that has begun lasts up to the wider gap, so that one at the limit does not flicker.
constexpr float gap_to_begin = 0.002F;
constexpr float gap_to_end = 0.01F;

/// Whether nothing looked at the pair in this step because it sleeps.
bool is_dormant(const ProxyTable& table, const EntityPair& pair) {
  const Proxy* first = table.find(pair.first);
  const Proxy* second = table.find(pair.second);
  return first != nullptr && second != nullptr && std::max(first->group, second->group) == Group::asleep;
}

/// Replaces `before` with `now` and what is dormant, and calls `report(phase, pair)` for each difference, in order.
template <class Report>
void report_differences(const ProxyTable& table, std::vector<EntityPair>& now, std::vector<EntityPair>& before,
                        const Report& report) {
  for (const EntityPair& pair : before) {
    if (is_dormant(table, pair)) now.push_back(pair);
  }
  std::ranges::sort(now);
  now.erase(std::ranges::unique(now).begin(), now.end());

  auto old = before.begin();
  for (const EntityPair& pair : now) {
    for (; old != before.end() && *old < pair; ++old) report(TouchPhase::ended, *old);
    if (old != before.end() && *old == pair) {
      ++old;
    } else {
      report(TouchPhase::began, pair);
    }
  }
  for (; old != before.end(); ++old) report(TouchPhase::ended, *old);
  before.swap(now);
}

ContactEvent beginning_of(const Contact& contact, const ContactLink& link, std::span<const Mover> movers) {
  const EntityPair pair = EntityPair::ordered(contact.owner, contact.other);
  const ContactPoint deepest = std::ranges::min(contact.used_points(), {}, &ContactPoint::gap);
  const Vec3 point = link.pose->transform_point(deepest.position - contact.normal * deepest.gap);
  const Vec3 normal = link.pose->transform_direction(contact.normal);
  const auto velocity_of = [&](std::uint32_t mover) {
    return mover != no_index ? movers[mover].velocity_at(point) : Vec3(0);
  };
  const bool a_is_first = (pair.first == contact.owner) == (contact.owner_is_a != 0);
  return {TouchPhase::began,
          pair.first,
          pair.second,
          point,
          a_is_first ? normal : -normal,
          std::max(dot(velocity_of(link.a) - velocity_of(link.b), normal), 0.0F)};
}

EntityPair pair_of(const ContactEvent& event) { return {event.first, event.second}; }

}  // namespace

void report_contacts(const ProxyTable& table, const Constraints& constraints, std::vector<EntityPair>& touching,
                     Commands& commands) {
  std::vector<EntityPair> now;
  std::vector<ContactEvent> beginnings;
  for (std::size_t i = 0; i < constraints.links.size(); ++i) {
    const ContactLink& link = constraints.links[i];
    if (!link.is_reported || link.count == 0) continue;
    const Contact& contact = constraints.contacts[i];
    const EntityPair pair = EntityPair::ordered(contact.owner, contact.other);
    const bool had_begun = std::ranges::binary_search(touching, pair);
    const float gap = std::ranges::min(contact.used_points(), {}, &ContactPoint::gap).gap;
    if (!link.was_pushed && gap > (had_begun ? gap_to_end : gap_to_begin)) continue;
    now.push_back(pair);
    if (had_begun) continue;

    // A pair's contacts lie together. The hardest of them stands for it.
    const ContactEvent event = beginning_of(contact, link, constraints.movers);
    if (beginnings.empty() || pair_of(beginnings.back()) != pair) beginnings.push_back(event);
    if (event.speed > beginnings.back().speed) beginnings.back() = event;
  }
  std::ranges::sort(beginnings, {}, pair_of);
  report_differences(table, now, touching, [&](TouchPhase phase, const EntityPair& pair) {
    const auto begun = std::ranges::lower_bound(beginnings, pair, {}, pair_of);
    const bool is_known = phase == TouchPhase::began && begun != beginnings.end() && pair_of(*begun) == pair;
    commands.send(is_known ? *begun : ContactEvent{phase, pair.first, pair.second});
  });
}

void report_overlaps(const ProxyTable& table, std::vector<EntityPair>& found, std::vector<EntityPair>& overlapping,
                     Commands& commands) {
  report_differences(table, found, overlapping, [&](TouchPhase phase, const EntityPair& pair) {
    commands.send(TriggerEvent{phase, pair.first, pair.second});
  });
}

}  // namespace detail::physics

std::string_view PhysicsFault::text() const {
  switch (kind) {
    case FaultKind::shape:
      return "its collider's shape lacks its geometry or its Voxels, or has a size, times its scale, outside 0.001 to "
             "1,000,000";
    case FaultKind::placement: return "its transform is not finite, has no rotation, or lies beyond 1e9 m";
    case FaultKind::material:
      return "its collider's friction must be from 0 to 1,000,000, and its restitution from 0 to 1";
    case FaultKind::mass:
      return "a dynamic body needs a mass, or a density, that makes 1e-9 to 1e15 kg, a damping of at least 0, and a "
             "finite gravity scale";
    case FaultKind::dynamic_surface:
      return "a mesh or voxels cannot be dynamic; make the body kinematic, or give it a hull or a compound";
    case FaultKind::no_transform: return "a body or a character needs a LocalTransform";
    case FaultKind::character:
      return "a character needs a capsule, no RigidBody and no parent, a max_slope from 0 to pi / 2, and no negative "
             "height, mass or strength";
    case FaultKind::no_collider: return "a body or a character needs a Collider";
    case FaultKind::motion: return "its velocity, or what pushed it, was not finite, so it was stopped";
    case FaultKind::joint:
      return "a joint needs two different ends with colliders, an axis, finite numbers, no negative strength or "
             "spring, and a lower "
             "limit that is not above the upper";
  }
  return "unknown";
}

}  // namespace throng
