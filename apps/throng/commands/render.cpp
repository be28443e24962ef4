// `throng render`: draws a file to a PNG image, with no display.
#include "cli/console.hpp"
#include "cli/progress_bar.hpp"
#include "commands/commands.hpp"
#include "run/file_sample.hpp"
#include "run/start_run.hpp"
#include "screenshot/screenshot.hpp"

namespace app {

int render_command(Request request, SampleList all) {
  if (throng::ReplayFile::is_replay(request.viewed.path))
    return fail(exit_wrong_usage, "to draw a replay, use: throng replay FILE --screenshot OUT.png");
  throng::Scheduler scheduler({.threads = request.settings.threads});
  throng::VoxelProgress progress;
  const std::unique_ptr<samples::Sample> file_sample = resolve_sample(request, all, scheduler, progress);

  std::vector<std::string> losses;
  const auto load_and_draw = [&](const ScreenshotWriter& screenshot_writer) {
    std::jthread progress_thread = show_progress(progress);
    return start_run(*request.sample, scheduler, request.settings, losses)
        .and_then([&](samples::Simulation simulation) {
          progress_thread = {};
          for (const std::string& loss : losses) warn(request.viewed.path + ": " + loss);
          return screenshot_writer(*request.sample, simulation.world);
        });
  };
  return finish(open_screenshot_writer(*request.settings.screenshot, request.settings.view).and_then(load_and_draw));
}

}  // namespace app
