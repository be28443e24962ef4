#include "run_files.hpp"

#include <throng/core/replacing_file.hpp>

#include "saved_run.hpp"

namespace app {

throng::Result<RunFiles> RunFiles::check(const RunSettings& settings) {
  if (settings.save) {
    if (const auto trial = throng::ReplacingFile::open(*settings.save); !trial)
      return throng::failure(trial.error().message);
  }
  if (!settings.screenshot) return RunFiles(settings, {});
  return photographer_for(*settings.screenshot, settings.view).map([&](Photographer photographer) {
    return RunFiles(settings, std::move(photographer));
  });
}

throng::Result<void> RunFiles::write(samples::Sample& sample, throng::World& world) const {
  if (settings_->save) {
    const auto saved = save_world(world, *settings_->save,
                                  {.notes = notes_of_run(sample, settings_->seed), .compress = settings_->compress});
    if (!saved) return throng::failure(saved.error().message);
  }
  return photographer_ ? photographer_(sample, world) : throng::Result<void>();
}

}  // namespace app
