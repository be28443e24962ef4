// The events of a step: what touches now, against what touched before.
#pragma once

#include <throng/ecs/commands.hpp>

#include "physics/solver.hpp"

#include <vector>

namespace throng::detail::physics {

/// After the solver, and before the bodies move.
void report_contacts(const ProxyTable& table, const Constraints& constraints, std::vector<EntityPair>& touching,
                     Commands& commands);

/// `found` are the overlaps of the movers. It is used up.
void report_overlaps(const ProxyTable& table, std::vector<EntityPair>& found, std::vector<EntityPair>& overlapping,
                     Commands& commands);

}  // namespace throng::detail::physics
