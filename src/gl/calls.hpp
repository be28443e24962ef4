#pragma once

#include "gl/programs.hpp"
#include "gl/uploads.hpp"

#include <cstddef>
#include <vector>

namespace throng::detail::gl {

/// All that one draw call needs.
struct Call {
  Features features = {};
  Vec4 colour{1};
  Vec3 scale{1};

  // Points and lines have no vertices.
  GLuint vertices = 0;
  GLuint indices = 0;
  std::size_t index_offset = 0;
  std::size_t index_count = 0;

  std::size_t instances = 0;
  const ResidentBuffers* residents = nullptr;

  // In the stream. Places are positions, transforms, numbers or the ends of lines.
  std::size_t places_offset = 0;
  std::size_t directions_offset = 0;
  std::size_t tints_offset = 0;

  GLuint texture = 0;
  Vec2 atlas_grid{1};
  float alpha_cutoff = 0;
  bool mirrored = false;
  bool culls_backs = true;
};

/// Each pass is in the order of drawing.
struct Passes {
  /// Uploads what the calls need.
  void plan(const Frame& frame, Uploads& uploads);

  std::vector<Call> shadows;
  std::vector<Call> opaque;
  std::vector<Call> blended;
};

}  // namespace throng::detail::gl
