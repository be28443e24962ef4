// Opens the viewer's window, loads behind a progress bar, and saves on closing.
#include "viewer/viewer.hpp"

#include <throng/core/replacing_file.hpp>
#include <throng/save.hpp>
#include <throng/scene.hpp>

#include "cli/console.hpp"
#include "run/file_sample.hpp"
#include "run/run_notes.hpp"
#include "run/start_run.hpp"
#include "viewer/viewer_window.hpp"

#include <filesystem>
#include <future>

namespace app {
namespace {

using namespace throng;

/// Shows a progress bar until another thread has finished loading. Closing the window cancels the loading.
Result<samples::Simulation> await_loading(GlScreen& screen, Ui& ui, VoxelProgress& progress,
                                          std::future<Result<samples::Simulation>> loading) {
  VoxelStatus report;
  while (loading.wait_for(std::chrono::milliseconds(30)) != std::future_status::ready) {
    if (!ui.begin_frame()) progress.cancel();
    report = progress.poll().value_or(report);
    show_progress_bar(report.phase == VoxelPhase::waiting ? "loading" : name_of(report.phase), report.fraction);
    std::ignore = screen.draw({.camera = screen.fit({})});
    ui.end_frame();
  }
  return loading.get();
}

bool are_same_file(const std::string& a, const std::string& b) {
  std::error_code ignored;
  return std::filesystem::equivalent(a, b, ignored);
}

auto refuse_to_replace(const std::string& path) {
  return failure(path + ": saving over it would lose what the viewer does not read. Name another file");
}

/// Checks `--save` at the start, so that no edits are lost to a bad path at the end.
Result<void> check_save_path(const samples::Sample& sample, const std::string& path) {
  if (path.ends_with(".vox") || (voxel_format_for(path) && !is_voxel_file(sample)))
    return failure(path + ": only a voxel file's blocks are saved as .tvox or .json. Name a .throng file");

  // Only a .tvox file can be saved over without loss, because the viewer reads everything in it.
  const bool is_lossless = is_voxel_file(sample) && voxel_format_for(path) == VoxelFormat::throng;
  if (is_file(sample) && are_same_file(path, sample.name()) && !is_lossless) return refuse_to_replace(path);
  return ReplacingFile::open(path).map([](const ReplacingFile& /*trial*/) {});
}

Result<void> save_on_closing(Timeline& timeline, const RunSettings& settings) {
  World& world = timeline.world();
  if (voxel_format_for(*settings.save)) {
    const auto& voxels = world.get<const Voxels>(world.query<With<Voxels>>().single());
    return save_voxels(world.scheduler(), *settings.save, {voxels.world, *voxels.table});
  }
  const SaveNotes notes = is_file(timeline.sample()) ? SaveNotes() : notes_of_run(timeline.sample(), settings.seed);
  return save_world(world, *settings.save, {.notes = notes}).map([](const SaveReport& /*no_losses*/) {});
}

}  // namespace

Result<void> run_viewer(samples::Sample& sample, RunSettings settings, Scheduler& scheduler, TraceRecorder& recorder,
                        VoxelProgress& progress) {
  if (const Result<void> usable = settings.save ? check_save_path(sample, *settings.save) : Result<void>(); !usable)
    return usable;
  if (settings.view.is_playing && !sample.is_playable_alone())
    return failure(sample.name() + " cannot be played in the viewer. Leave out --play");
  if (settings.record && is_file(sample))
    return failure(sample.name() + ": only a sample or the save of its run can be recorded. Leave out --record");
  Result<GlScreen> screen = GlScreen::window({.width = settings.view.width, .height = settings.view.height});
  if (!screen) return failure(screen.error().message);
  Ui ui(*screen);

  std::vector<std::string> losses;
  Result<samples::Simulation> simulation =
      await_loading(*screen, ui, progress,
                    std::async(std::launch::async, [&] { return start_run(sample, scheduler, settings, losses); }));
  if (progress.is_cancelled()) return {};
  if (!simulation) return failure(simulation.error().message);
  for (const std::string& loss : losses) warn(*settings.load + ": " + loss);
  if (!losses.empty() && are_same_file(*settings.load, settings.save.value_or("")))
    return refuse_to_replace(*settings.save);

  RewindTimeline timeline(sample, std::move(*simulation), settings, recorder);
  if (const Result<void> started = settings.record ? timeline.start_recording(*settings.record) : Result<void>();
      !started)
    return started;
  const Result<void> shown = ViewerWindow(*screen, ui, timeline, recorder, settings.view).run();
  const Result<void> recorded = both(shown, timeline.stop_recording());
  return both(recorded, settings.save ? save_on_closing(timeline, settings) : Result<void>());
}

Result<void> run_replay_viewer(const std::string& path, SampleList all, RunSettings settings, Scheduler& scheduler,
                               TraceRecorder& recorder) {
  if (are_same_file(path, settings.save.value_or(""))) return refuse_to_replace(path);
  const Result<std::unique_ptr<SampleReplay>> replay = SampleReplay::open(path, all, scheduler);
  if (!replay) return failure(replay.error().message);
  if (const Result<void> usable = settings.save ? check_save_path((*replay)->sample(), *settings.save) : Result<void>();
      !usable)
    return usable;
  Result<GlScreen> screen = GlScreen::window({.width = settings.view.width, .height = settings.view.height});
  if (!screen) return failure(screen.error().message);
  Ui ui(*screen);

  ReplayTimeline timeline(**replay, recorder);
  timeline.paused = settings.view.paused;
  Result<void> shown = ViewerWindow(*screen, ui, timeline, recorder, settings.view).run();
  if (shown && timeline.has_failed()) shown = failure(path + ": the replay did not play as it was recorded");
  settings.seed = (*replay)->seed();
  return both(shown, settings.save ? save_on_closing(timeline, settings) : Result<void>());
}

}  // namespace app
