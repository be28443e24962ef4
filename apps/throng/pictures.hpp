#pragma once

#include "samples/sample.hpp"

#include <functional>
#include <optional>
#include <string>

namespace app {

struct ViewSettings {
  int width = 1280;
  int height = 720;

  // In degrees. Each replaces that of the sample's own view.
  std::optional<float> yaw = {};
  std::optional<float> pitch = {};
  float zoom = 1;
  bool paused = false;
  bool plays = false;
};

/// Dresses a stage, and returns the sample's view as the settings change it.
throng::Camera set_scene(const samples::Sample& sample, throng::Stage& stage, const throng::World& world,
                         const ViewSettings& settings);

/// Draws a world to its file.
using Photographer = std::function<throng::Result<void>(const samples::Sample& sample, throng::World& world)>;

/// Fails if there is no driver, or if the file cannot be written.
[[nodiscard]] throng::Result<Photographer> photographer_for(const std::string& path, const ViewSettings& settings);

}  // namespace app
