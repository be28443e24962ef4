#include "viewer/viewer.hpp"

#include <throng/core/replacing_file.hpp>
#include <throng/save.hpp>
#include <throng/scene.hpp>

#include "file_samples.hpp"
#include "progress_bar.hpp"
#include "saved_run.hpp"
#include "viewer/window.hpp"

#include <filesystem>
#include <future>

namespace app {
namespace {

using namespace throng;

/// Loads on a thread of its own, behind a progress bar. Closing the window cancels it.
Result<samples::Simulation> load_behind_bar(GlScreen& screen, Ui& ui, VoxelProgress& progress,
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

bool are_one_file(const std::string& a, const std::string& b) {
  std::error_code ignored;
  return std::filesystem::equivalent(a, b, ignored);
}

auto refuse_to_replace(const std::string& path) {
  return failure(path + ": saving over it would lose what the viewer does not read. Name another file");
}

/// Found before the work, and not after it.
Result<void> check_save_path(const samples::Sample& sample, const std::string& path) {
  if (path.ends_with(".vox") || (voxel_format_for(path) && !is_voxel_file(sample)))
    return failure(path + ": only a voxel file's blocks are saved as .tvox or .json. Name a .throng file");

  // Only a .tvox file holds nothing but what the viewer takes from it.
  const bool stays_whole = is_voxel_file(sample) && voxel_format_for(path) == VoxelFormat::throng;
  if (is_file(sample) && are_one_file(path, sample.name()) && !stays_whole) return refuse_to_replace(path);
  return ReplacingFile::open(path).map([](const ReplacingFile& /*trial*/) {});
}

Result<void> save_on_closing(Playback& playback, const RunSettings& settings) {
  World& world = playback.world();
  if (voxel_format_for(*settings.save)) {
    const auto& voxels = world.get<const Voxels>(world.query<With<Voxels>>().single());
    return save_voxels(world.scheduler(), *settings.save, {voxels.world, *voxels.table});
  }
  const SaveNotes notes = is_file(playback.sample()) ? SaveNotes() : notes_of_run(playback.sample(), settings.seed);
  return save_world(world, *settings.save, {.notes = notes}).map([](const SaveReport& /*no_losses*/) {});
}

}  // namespace

Result<void> view(samples::Sample& sample, RunSettings settings, Scheduler& scheduler, TraceRecorder& recorder,
                  VoxelProgress& progress) {
  if (const Result<void> usable = settings.save ? check_save_path(sample, *settings.save) : Result<void>(); !usable)
    return usable;
  if (settings.view.plays && !sample.is_playable_alone())
    return failure(sample.name() + " cannot be played in the viewer. Leave out --play");
  Result<GlScreen> screen = GlScreen::window({.width = settings.view.width, .height = settings.view.height});
  if (!screen) return failure(screen.error().message);
  Ui ui(*screen);

  std::vector<std::string> losses;
  Result<samples::Simulation> simulation =
      load_behind_bar(*screen, ui, progress,
                      std::async(std::launch::async, [&] { return start_run(sample, scheduler, settings, losses); }));
  if (progress.is_cancelled()) return {};
  if (!simulation) return failure(simulation.error().message);
  for (const std::string& loss : losses) warn(*settings.load + ": " + loss);
  if (!losses.empty() && are_one_file(*settings.load, settings.save.value_or("")))
    return refuse_to_replace(*settings.save);

  Playback playback(sample, std::move(*simulation), settings, recorder);
  const Result<void> shown = Window(*screen, ui, playback, recorder, settings.view).run();
  const Result<void> saved = settings.save ? save_on_closing(playback, settings) : Result<void>();
  return saved ? shown : saved;
}

}  // namespace app
