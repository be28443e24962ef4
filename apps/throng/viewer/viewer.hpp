// The viewer: a window that plays a sample or a replay, or shows a file, with debugging tools.
//
// `RewindTimeline` owns a simulation, and lets it be paused, edited and rewound. `ReplayTimeline` plays a replay.
// `ViewerWindow` runs the main loop over either: it reads input, shows the Dear ImGui panels of panels/, moves the
// camera of camera/, and draws.
#pragma once

#include <throng/voxel/progress.hpp>

#include "cli/request.hpp"
#include "run/trace_recorder.hpp"

namespace app {

/// Returns when the window is closed. `recorder` must be the scheduler's tracer, and `progress` is what the sample
/// reports to while it loads.
[[nodiscard]] throng::Result<void> run_viewer(samples::Sample& sample, RunSettings settings,
                                              throng::Scheduler& scheduler, TraceRecorder& recorder,
                                              throng::VoxelProgress& progress);

/// Like `run_viewer`, for a replay. It also fails if a tick that it ran differed from the recording.
[[nodiscard]] throng::Result<void> run_replay_viewer(const std::string& path, SampleList all, RunSettings settings,
                                                     throng::Scheduler& scheduler, TraceRecorder& recorder);

}  // namespace app
