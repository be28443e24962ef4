#pragma once

#include <throng/voxel/progress.hpp>

#include "run.hpp"
#include "trace_recorder.hpp"

namespace app {

/// Returns when the window is closed. `recorder` is the scheduler's tracer, and `progress` that of the sample's
/// loading.
[[nodiscard]] throng::Result<void> view(samples::Sample& sample, RunSettings settings, throng::Scheduler& scheduler,
                                        TraceRecorder& recorder, throng::VoxelProgress& progress);

}  // namespace app
