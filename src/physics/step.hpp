// One physics step, from the proxies to the new transforms. docs/physics.md has a diagram of it.
//
// - islands/ wakes the sleeping bodies that were disturbed.
// - broad_phase/ finds the pairs whose bounds overlap, and narrow_phase/ their contact manifolds.
// - solver/ integrates the bodies under their contacts and their joints (joints/), in substeps.
// - continuous/ stops fast bodies at their first impact.
// - islands/ puts resting islands to sleep.
// - character/ moves the characters among the bodies' new poses.
// - events/ sends the contact and trigger events.
#pragma once

#include "physics/events/event_sender.hpp"
#include "physics/workspace.hpp"

#include <vector>

namespace throng::detail::physics {

/// Everything that a step reads and writes. It owns nothing.
struct StepContext {
  Scheduler& scheduler;
  const StepParameters& parameters;
  Workspace& workspace;

  const ColliderSources& colliders;
  const JointSources& all_joints;

  // These are unchecked, because the step's parallel loops give each entity to exactly one batch.
  Lookup<Joint> joints;
  Lookup<RigidBody> bodies;
  Lookup<Character> characters;
  Lookup<LocalTransform> transforms;

  ContactCache& cache;
  EventSender& events;

  /// The step appends the faults that it finds.
  std::vector<PhysicsFault>& faults;
};

/// Advances the world by one step, whose duration is above 0. The workspace's proxy table must be up to date, and is
/// left so.
void step_world(const StepContext& step);

}  // namespace throng::detail::physics
