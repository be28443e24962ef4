// Checks and writes the save and the screenshot of a run.
#include "run/run_outputs.hpp"

#include <throng/core/replacing_file.hpp>

#include "run/run_notes.hpp"

namespace app {

throng::Result<RunOutputs> RunOutputs::check(const RunSettings& settings) {
  for (const std::optional<std::string>& path : {settings.save, settings.record}) {
    if (!path) continue;
    if (const auto trial = throng::ReplacingFile::open(*path); !trial) return throng::failure(trial.error().message);
  }
  if (!settings.screenshot) return RunOutputs(settings, {});
  return open_screenshot_writer(*settings.screenshot, settings.view).map([&](ScreenshotWriter screenshot_writer) {
    return RunOutputs(settings, std::move(screenshot_writer));
  });
}

throng::Result<void> RunOutputs::write(samples::Sample& sample, throng::World& world) const {
  if (settings_->save) {
    const auto saved = save_world(world, *settings_->save,
                                  {.notes = notes_of_run(sample, settings_->seed), .compress = settings_->compress});
    if (!saved) return throng::failure(saved.error().message);
  }
  return screenshot_writer_ ? screenshot_writer_(sample, world) : throng::Result<void>();
}

}  // namespace app
