#pragma once

#include <throng/render/stage.hpp>

namespace app {

/// Frames a stage's voxels, from another quarter if that shows far more: a room from within, and not its back wall.
[[nodiscard]] throng::Camera from_best_side(throng::Stage& stage, const throng::Camera& front);

}  // namespace app
