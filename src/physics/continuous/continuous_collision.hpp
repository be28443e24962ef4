// Continuous collision detection (CCD), which keeps fast dynamic bodies from tunnelling through static colliders.
//
// It runs after the solver, for each body that has moved more than half of its smallest extent. The body is cast along
// its path and clamped to the first time of impact, and loses the rest of the step. It is not cast against other
// bodies.
#pragma once

#include "physics/broad_phase/broad_phase.hpp"
#include "physics/narrow_phase/scratch.hpp"

namespace throng::detail::physics {

/// It keeps only its memory from one step to the next.
class ContinuousCollision {
 public:
  /// Moves each fast body back to its first impact. `end_states` is indexed by body index, and the proxies still have
  /// their poses at the start of the step.
  void solve(Scheduler& scheduler, const CollisionContext& context, std::span<BodyState> end_states);
};

}  // namespace throng::detail::physics
