// Trigger overlaps, and their events.
#pragma once

#include <throng/ecs/commands.hpp>

#include "physics/broad_phase/broad_phase.hpp"

#include <vector>

namespace throng::detail::physics {

/// It keeps only its memory from one step to the next.
class Triggers {
 public:
  /// Sends `TriggerEvent`s, and updates `overlapping`. It runs last in a step, when the proxies have their new poses.
  /// `context.bodies` still has the bodies and characters that were awake in the step, as they were at its start.
  void update(Scheduler& scheduler, const CollisionContext& context, std::vector<EntityPair>& overlapping,
              Commands& commands);

 private:
  std::vector<EntityPair> found_;
};

}  // namespace throng::detail::physics
