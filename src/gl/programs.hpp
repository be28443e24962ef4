#pragma once

#include <throng/render/frame.hpp>

#include "gl/objects.hpp"

#include <cstdint>
#include <unordered_map>

namespace throng::detail::gl {

/// Each is a macro in the shaders.
struct Features {
  // At most one of these three. With none, an instance is a position.
  bool directed = false;
  bool transformed = false;
  bool resident = false;
  bool tinted = false;

  // At most one of these four. With none, it draws a `Geometry`.
  bool points = false;
  bool lines = false;
  bool voxels = false;
  bool sky = false;

  bool lit = false;
  bool shadowed = false;
  bool double_sided = false;
  bool textured = false;
  bool cut_out = false;
  bool fogged = false;
  bool blended = false;
  bool depth_only = false;
};

/// The locations of the vertex shader's inputs.
enum Attribute : std::uint8_t {
  vertex_position,
  vertex_normal,
  vertex_uv,
  vertex_colour,
  vertex_tile,
  vertex_occlusion,
  instance_position,
  instance_x,
  instance_y,
  instance_z,
  instance_tint,
  instance_number,
  attribute_count
};

enum TextureUnit : std::uint8_t { image_unit, shadow_unit, transforms_unit, tints_unit, unit_count };

struct Program {
  Object<Kind::program> name = {};
  GLint scale = -1;
  GLint normal_scale = -1;
  GLint colour = -1;
  GLint atlas_grid = -1;
  GLint alpha_cutoff = -1;
};

/// Compiles each set of features when it is first used.
class Programs {
 public:
  void set_frame(const Frame& frame);

  /// Makes it current. A driver that refuses it is a `Fault`.
  const Program& use(const Features& features);

 private:
  std::unordered_map<std::uint32_t, Program> programs_;
  Object<Kind::buffer> frame_uniforms_;
  const Program* current_ = nullptr;
};

[[nodiscard]] inline Vec4 shares_of(Colour colour) { return Vec4(colour.r, colour.g, colour.b, colour.a) / 255.0F; }

}  // namespace throng::detail::gl
