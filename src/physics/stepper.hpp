#pragma once

#include <throng/ecs/commands.hpp>

#include "physics/workspace.hpp"

#include <vector>

namespace throng::detail::physics {

/// What a step writes, and the joints that it reads.
struct StepAccess {
  Query<const Joint> all_joints;
  Lookup<Joint> joints;
  Lookup<RigidBody> bodies;
  Lookup<Character> characters;
  Lookup<LocalTransform> transforms;
  Memory& memory;
  Commands& commands;
};

/// Advances the world by one step, which is not empty. The table is up to date before and after.
/// Appends the faults that it finds.
void take_step(Scheduler& scheduler, const StepRules& rules, const ColliderLookups& lookups, const StepAccess& access,
               Workspace& workspace, std::vector<PhysicsFault>& faults);

}  // namespace throng::detail::physics
