// Continuous collision against static colliders.
#pragma once

#include "physics/broad_phase/broad_phase.hpp"
#include "physics/narrow_phase/scratch.hpp"

namespace throng::detail::physics {

/// Moves a dynamic body back along its path to its first impact with a static collider. Returns the normal out of that
/// collider, or 0 if it hit none. The proxy has the pose at the start of the step. A piece that barely moves
/// is swept only if the body `is_sunken`, which means already deep in a static collider.
[[nodiscard]] Vec3 clamp_to_static_colliders(const CollisionContext& context, const Proxy& proxy, bool is_sunken,
                                             BodyState& end_state, Scratch& scratch);

}  // namespace throng::detail::physics
