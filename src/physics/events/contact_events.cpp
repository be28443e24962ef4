// Sends the begin and end events of contacts.
#include "physics/events/contact_events.hpp"

#include <throng/physics/events.hpp>

#include "core/internal/assert.hpp"
#include "physics/events/pair_changes.hpp"
#include "physics/narrow_phase/collide_shapes.hpp"
#include "physics/stable_sort.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

/// Hysteresis, in metres: a contact ends at a wider separation than it begins at, so that its events do not flicker.
constexpr float begin_separation = 0.002F;
constexpr float end_separation = 0.01F;

ContactEvent begin_event_of(const Contact& contact, const ContactLink& link, std::span<const SolverBody> bodies) {
  const EntityPair pair = EntityPair::ordered(contact.owner, contact.other);
  const ContactPoint deepest = std::ranges::min(contact.used_points(), {}, &ContactPoint::gap);
  const Vec3 point = link.pose->transform_point(deepest.position - contact.normal * deepest.gap);
  const Vec3 normal = link.pose->transform_direction(contact.normal);
  const auto velocity_of = [&](std::uint32_t body) {
    return body != no_index ? bodies[body].velocity_at(point) : Vec3(0);
  };
  const bool a_is_first = (pair.first == contact.owner) == (contact.owner_is_a != 0);
  return {TouchPhase::began,
          pair.first,
          pair.second,
          point,
          a_is_first ? normal : -normal,
          std::max(dot(velocity_of(link.a) - velocity_of(link.b), normal), 0.0F)};
}

/// Whether two colliders are close enough for their contact to go on.
bool are_near(const Proxy& one, const Proxy& other) {
  if (other.shape.is_surface()) return !one.shape.is_surface() && are_near(other, one);
  Scratch scratch;
  std::vector<ReducedManifold> manifolds;
  collide_shapes(one.shape, other.shape, to_local(one.shape.pose, other.shape.pose), end_separation, scratch,
                 manifolds);
  return !manifolds.empty();
}

/// Whether a pair that was touching sleeps, and so still touches. One that was put to sleep from outside may have been
/// moved too.
bool sleeps_in_contact(const CollisionContext& context, const EntityPair& pair) {
  const auto is_new = [&](Entity entity) { return std::ranges::binary_search(context.new_sleepers, entity); };
  return is_sleeping(context.table, pair) &&
         (!(is_new(pair.first) || is_new(pair.second)) ||
          are_near(*context.table.find(pair.first), *context.table.find(pair.second)));
}

EntityPair pair_of(const ContactEvent& event) { return {event.first, event.second}; }

/// Returns an event for each change. `begin_events` are sorted by pair, and have the details of those that begin.
std::vector<ContactEvent> events_of(std::span<const PairChange> changes, std::span<const ContactEvent> begin_events) {
  std::vector<ContactEvent> events;
  for (const auto& [pair, phase] : changes) {
    const auto begun = std::ranges::lower_bound(begin_events, pair, {}, pair_of);
    const bool is_known = phase == TouchPhase::began && begun != begin_events.end() && pair_of(*begun) == pair;
    events.push_back(is_known ? *begun : ContactEvent{phase, pair.first, pair.second});
  }
  return events;
}

}  // namespace

void send_contact_events(const CollisionContext& context, const Constraints& constraints,
                         std::span<const ContactEvent> impacts, std::vector<EntityPair>& touching,
                         EventSender& sender) {
  THRONG_ASSERT(constraints.contacts.size() == constraints.links.size());
  std::vector<EntityPair> now;
  std::vector<ContactEvent> begin_events;
  for (std::size_t i = 0; i < constraints.links.size(); ++i) {
    const ContactLink& link = constraints.links[i];
    if (!link.is_reported || link.count == 0) continue;
    const Contact& contact = constraints.contacts[i];
    const EntityPair pair = EntityPair::ordered(contact.owner, contact.other);
    if (sender.is_left_to_server(pair)) continue;
    const bool had_begun = std::ranges::binary_search(touching, pair);
    const float separation = std::ranges::min(contact.used_points(), {}, &ContactPoint::gap).gap;
    if (!link.had_impulse && separation > (had_begun ? end_separation : begin_separation)) continue;
    now.push_back(pair);
    if (had_begun) continue;

    // The contacts of a pair are adjacent. The one with the highest approach speed is reported for the pair.
    const ContactEvent event = begin_event_of(contact, link, constraints.bodies);
    if (begin_events.empty() || pair_of(begin_events.back()) != pair) begin_events.push_back(event);
    if (event.speed > begin_events.back().speed) begin_events.back() = event;
  }
  for (const ContactEvent& impact : impacts) {
    if (sender.is_left_to_server(pair_of(impact))) continue;
    now.push_back(pair_of(impact));
    begin_events.push_back(impact);
  }
  sort_unique(now);
  stable_sort_by(begin_events, pair_of);

  std::vector<PairChange> changes;
  const auto is_kept = [&](const EntityPair& pair) {
    return sender.is_left_to_server(pair) || sleeps_in_contact(context, pair);
  };
  update_pairs(touching, now, is_kept, changes);
  sender.send_contacts(events_of(changes, begin_events), touching);
}

}  // namespace throng::detail::physics
