// A static or kinematic child of a kinematic body moves through the hierarchy, and so has no velocity of its own that
// could carry or push anything. For one step, each such child that is near a dynamic body becomes a kinematic solver
// body with the velocity of its ancestors. The end of the step reads its proxy again.
#pragma once

#include "physics/step.hpp"

namespace throng::detail::physics {

/// Lists the carried colliders in the workspace, and makes their proxies awake and kinematic. The bodies must have been
/// loaded. Returns whether there are any, and then the bodies must be loaded again.
bool find_carried_colliders(const StepContext& step);

/// Fills in the solver bodies of the carried colliders.
void load_carried_colliders(const StepContext& step);

/// Gives the carried kinematic bodies the end poses of their own motion alone, since their ancestors add the rest.
void finish_carried_colliders(const StepContext& step);

}  // namespace throng::detail::physics
