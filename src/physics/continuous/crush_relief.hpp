// Nothing stops a kinematic body, so it can *crush* a dynamic one: press it, directly or through other bodies, against
// something that does not move away. The contacts then contradict each other, and the solver would settle halfway, with
// the body sinking through the floor. Here the floor wins. The kinematic body passes into its victim, whose contact
// with it becomes a support that stays where it is.
#pragma once

#include "physics/broad_phase/broad_phase.hpp"
#include "physics/continuous/static_sweep.hpp"
#include "physics/narrow_phase/narrow_phase.hpp"
#include "physics/solver/constraint_graph.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace throng::detail::physics {

/// Revises the contacts of the crushed bodies, between the narrow phase and the solver. A body that is wedged at an
/// angle loses its friction instead, and is squeezed out. `crushes` holds the crushes of the last step, and is
/// replaced.
///
/// Returns the bodies that a kinematic body presses or that are deep in a static collider, in no order and with
/// repeats.
[[nodiscard]] std::vector<PressedBody> relieve_crushed_bodies(Scheduler& scheduler, const CollisionContext& context,
                                                              const Constraints& constraints,
                                                              std::vector<Crush>& crushes);

}  // namespace throng::detail::physics
