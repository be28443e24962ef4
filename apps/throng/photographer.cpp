#include <throng/core/replacing_file.hpp>
#include <throng/gl/screen.hpp>

#include "best_side.hpp"
#include "file_samples.hpp"
#include "pictures.hpp"
#include "progress_bar.hpp"
#include "viewer/camera_rig.hpp"

namespace app {

using namespace throng;

Camera set_scene(const samples::Sample& sample, Stage& stage, const World& world, const ViewSettings& settings) {
  Camera camera = sample.dress(stage, world);
  camera.width = settings.width;
  camera.height = settings.height;
  Heading heading = Heading::of(camera);
  if (settings.yaw) heading.yaw = glm::radians(*settings.yaw);
  if (settings.pitch) heading.pitch = glm::radians(*settings.pitch);
  camera.eye = camera.target + heading.toward_eye() * glm::distance(camera.eye, camera.target);
  if (is_file(sample)) {
    const bool may_turn = is_voxel_file(sample) && !settings.yaw;
    const Camera framed = may_turn ? from_best_side(stage, camera) : camera.framing(stage.bounds());
    if (is_usable(framed)) camera = framed;
  }
  set_distance(camera, glm::distance(camera.eye, camera.target) / settings.zoom);
  return camera;
}

Result<Photographer> photographer_for(const std::string& path, const ViewSettings& settings) {
  if (const auto trial = ReplacingFile::open(path); !trial) return failure(trial.error().message);
  return GlScreen::headless().map([&](GlScreen opened) -> Photographer {
    return [path, settings, screen = std::make_shared<GlScreen>(std::move(opened))](const samples::Sample& sample,
                                                                                    World& world) -> Result<void> {
      Stage stage(world, {.shadow_pixels = 4096, .only_active_chunks = !is_file(sample)});
      const Camera camera = set_scene(sample, stage, world, settings);
      sample.annotate(world, stage.overlay());
      const Frame& frame = stage.gather(camera);
      for (const std::string& problem : frame.problems) warn(sample.name() + ": " + problem);
      if (is_file(sample) && stage.bounds().empty())
        return failure(sample.name() + ": it has nothing to draw: no blocks, and no object with a throng.Model");
      return screen->draw(frame).and_then(
          [&](const DrawStats& /*counts*/) { return screen->picture().save_png(path); });
    };
  });
}

}  // namespace app
