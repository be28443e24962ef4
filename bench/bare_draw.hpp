#pragma once

#include <throng/render/camera.hpp>

#include <cstddef>
#include <span>

namespace bench {

/// The least that draws lit unit cubes at moving positions: a clear, an upload and one instanced call, into a
/// framebuffer of its own. It needs a current context, which frees its objects.
class BareDraw {
 public:
  BareDraw(const throng::Camera& camera, int samples);

  /// Returns when the picture is done.
  void draw(std::span<const throng::Vec3> positions) const;

  /// The pixels that are not black.
  [[nodiscard]] std::size_t covered_pixels() const;

 private:
  throng::Camera camera_;
  unsigned program_ = 0;
  unsigned vertex_array_ = 0;
  unsigned positions_ = 0;
  unsigned drawn_ = 0;
  unsigned resolved_ = 0;
};

}  // namespace bench
