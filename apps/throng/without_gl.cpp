// Replaces screenshot/ and viewer/ in a build without OpenGL. Every function fails with the same advice.
#include "screenshot/screenshot.hpp"
#include "viewer/client_window.hpp"
#include "viewer/viewer.hpp"

namespace app {
namespace {

auto cannot_draw() { return throng::failure("this program cannot draw. Build it with -DTHRONG_BUILD_GL=ON"); }

}  // namespace

throng::Result<ScreenshotWriter> open_screenshot_writer(const std::string& /*path*/, const ViewSettings& /*settings*/) {
  return cannot_draw();
}

throng::Result<void> run_viewer(samples::Sample& /*sample*/, RunSettings /*settings*/, throng::Scheduler& /*scheduler*/,
                                TraceRecorder& /*recorder*/, throng::VoxelProgress& /*progress*/) {
  return cannot_draw();
}

throng::Result<void> run_replay_viewer(const std::string& /*path*/, SampleList /*all*/, RunSettings /*settings*/,
                                       throng::Scheduler& /*scheduler*/, TraceRecorder& /*recorder*/) {
  return cannot_draw();
}

throng::Result<std::unique_ptr<ClientWindow>> open_client_window(const ViewSettings& /*settings*/) {
  return cannot_draw();
}

}  // namespace app
