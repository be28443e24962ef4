// The stages of a step that copy the awake bodies from their components to the solver, and back.
#pragma once

#include "physics/step.hpp"

namespace throng::detail::physics {

/// Makes a solver body for each awake proxy, and widens the proxy's box in the broad phase to its speculative bounds.
/// It follows `Followers::find`. Both may be called again after more bodies have woken.
void load_bodies(const StepContext& step);

/// Computes each body's end state from the solver's result.
void integrate_bodies(const StepContext& step);

/// Writes the velocities and the sleep timers of the end states, and finds each body's `Activity`.
void store_velocities(const StepContext& step);

/// Writes the poses of the end states to the transforms and the proxies. The bodies that are about to sleep keep their
/// old poses, so that their children have no last movement to follow, which would wake them. It leaves only
/// rigid bodies in `resting`.
void store_poses(const StepContext& step, RestingIslands& resting);

}  // namespace throng::detail::physics
