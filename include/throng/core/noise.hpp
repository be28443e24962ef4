// Gradient noise: smooth, between -1 and 1, with features about one unit across, and the same bits everywhere.
// It is 0 at whole coordinates. A point that is not finite gives NaN.
#pragma once

#include <throng/core/math.hpp>

#include <cstdint>

namespace throng {

/// For `gradient_noise`.
struct NoiseOptions {
  /// Each gives another pattern.
  std::uint64_t seed = 0;

  /// Layers of ever finer detail, from 1 to 24. Each has twice the frequency of the one before.
  int octaves = 1;

  /// Each layer's strength over that of the one before, from 0 to 4.
  float gain = 0.5F;
};

/// From -1 to 1, with features about one unit across.
[[nodiscard]] float gradient_noise(Vec2 point, const NoiseOptions& options = {});
[[nodiscard]] float gradient_noise(Vec3 point, const NoiseOptions& options = {});

}  // namespace throng
