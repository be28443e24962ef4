// What stands in for drawing in a build with no graphics packages.
#include "pictures.hpp"
#include "viewer/seat.hpp"
#include "viewer/viewer.hpp"

namespace app {
namespace {

auto cannot_draw() { return throng::failure("this program cannot draw. Build it with -DTHRONG_BUILD_GL=ON"); }

}  // namespace

throng::Result<Photographer> photographer_for(const std::string& /*path*/, const ViewSettings& /*settings*/) {
  return cannot_draw();
}

throng::Result<void> view(samples::Sample& /*sample*/, RunSettings /*settings*/, throng::Scheduler& /*scheduler*/,
                          TraceRecorder& /*recorder*/, throng::VoxelProgress& /*progress*/) {
  return cannot_draw();
}

throng::Result<std::unique_ptr<Seat>> open_seat(const ViewSettings& /*settings*/) { return cannot_draw(); }

}  // namespace app
