// The entry point of a schedule's run.
#pragma once

#include <throng/ecs/schedule.hpp>

#include "ecs/schedule/schedule_plan.hpp"

namespace throng::detail {

struct WorldState;

/// Runs the schedule once on the world, with a timestep of `delta` seconds.
void run_schedule(ScheduleTree& tree, WorldState& world, float delta, const RunOptions& options);

}  // namespace throng::detail
