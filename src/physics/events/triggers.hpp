// Trigger overlaps, and their events.
//
// Only pairs with a collider that may have moved are tested. Every other pair keeps its state, since a static trigger
// that comes, goes or moves wakes the bodies near it.
#pragma once

#include "physics/broad_phase/broad_phase.hpp"
#include "physics/events/event_sender.hpp"
#include "physics/events/pair_changes.hpp"

#include <cstdint>
#include <vector>

namespace throng::detail::physics {

/// It keeps only its memory from one step to the next.
class Triggers {
 public:
  /// Sends `TriggerEvent`s, and updates `overlapping`. It runs last in a step, when the proxies have their new poses.
  /// `context.bodies` still has the bodies and characters that were awake in the step, as they were at its start.
  void update(Scheduler& scheduler, const CollisionContext& context, std::vector<EntityPair>& overlapping,
              EventSender& sender);

 private:
  class Search;

  /// A collider's slot, and its solver body, which is null unless it was awake in the step.
  struct Member {
    std::uint32_t slot;
    const SolverBody* body;
  };

  // The triggers that are found through a BVH of their own, and the bounds of their paths.
  std::vector<Member> listed_;
  std::vector<Box> listed_boxes_;
  DynamicBvh listed_bvh_;

  // The pairs that overlap now, the pairs that do not but met during the step, and the colliders that were tested
  // although they are asleep.
  std::vector<EntityPair> overlaps_;
  std::vector<EntityPair> crossings_;
  std::vector<Entity> tested_sleepers_;

  std::vector<PairChange> changes_;
  ShownPaths shown_paths_;
};

}  // namespace throng::detail::physics
