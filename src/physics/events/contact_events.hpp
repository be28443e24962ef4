// Contact events.
#pragma once

#include "physics/events/event_sender.hpp"
#include "physics/solver/constraint_graph.hpp"

#include <span>
#include <vector>

namespace throng::detail::physics {

/// Sends `ContactEvent`s, and updates `touching`. Call it after the solver, and before the bodies are moved. `impacts`
/// are the begin events of pairs that touched in this step and may have had no contact.
void send_contact_events(const CollisionContext& context, const Constraints& constraints,
                         std::span<const ContactEvent> impacts, std::vector<EntityPair>& touching, EventSender& sender);

}  // namespace throng::detail::physics
