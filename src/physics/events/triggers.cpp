// Finds what overlaps each trigger.
#include "physics/events/triggers.hpp"

#include "physics/events/contact_events.hpp"
#include "physics/narrow_phase/collide_shapes.hpp"
#include "physics/query/world_queries.hpp"

namespace throng::detail::physics {

void Triggers::update(Scheduler& /*scheduler*/, const CollisionContext& context, std::vector<EntityPair>& overlapping,
                      Commands& commands) {
  found_.clear();
  Scratch scratch;
  for (const SolverBody& body : context.table.trigger_count() != 0 ? context.bodies : std::span<const SolverBody>()) {
    const Proxy& one = context.table[body.slot];
    for_proxies_in(context.table, one.bounds, scratch, [&](const Proxy& other) {
      if (one.is_trigger != other.is_trigger && one.layers_match(other) && overlap(one.shape, other.shape, scratch))
        found_.push_back(one.is_trigger ? EntityPair{one.entity, other.entity} : EntityPair{other.entity, one.entity});
    });
  }
  send_trigger_events(context.table, found_, overlapping, commands);
}

}  // namespace throng::detail::physics
