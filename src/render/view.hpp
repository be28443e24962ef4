#pragma once

#include <throng/render/frame.hpp>
#include <throng/render/stage.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace throng::detail::render {

/// A point's place along axes that are perpendicular and of length 1.
inline Vec3 along_axes(const WorldTransform& axes, Vec3 point) {
  const Vec3 offset = point - axes.position;
  return {glm::dot(offset, axes.x_axis), glm::dot(offset, axes.y_axis), glm::dot(offset, axes.z_axis)};
}

inline std::array<Vec3, 8> corners_of(const Box& box) {
  std::array<Vec3, 8> corners;
  for (unsigned i = 0; i < corners.size(); ++i)
    corners[i] = glm::mix(box.min, box.max, glm::bvec3(i & 1U, i & 2U, i & 4U));
  return corners;
}

inline Box placed_box(const WorldTransform& transform, const Box& box) {
  const Vec3 half = box.size() / 2.0F;
  return Box::around(
      transform.transform_point(box.centre()),
      glm::abs(transform.x_axis) * half.x + glm::abs(transform.y_axis) * half.y + glm::abs(transform.z_axis) * half.z);
}

inline float largest_of(Vec3 v) { return std::max({v.x, v.y, v.z}); }

inline float longest_axis(const WorldTransform& t) {
  return std::sqrt(largest_of({length_squared(t.x_axis), length_squared(t.y_axis), length_squared(t.z_axis)}));
}

inline bool is_finite(Vec3 v) { return std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z); }

inline Colour tinted(Colour a, Colour b) {
  const auto times = [](int x, int y) { return static_cast<std::uint8_t>((x * y + 127) / 255); };
  return {times(a.r, b.r), times(a.g, b.g), times(a.b, b.b), times(a.a, b.a)};
}

/// A camera and a shadow box, in the form in which spheres are tested against them.
struct View {
  /// A camera or options that make no picture are misuse.
  View(const Camera& camera, const Lighting& lighting, const StageOptions& options);

  [[nodiscard]] float depth_of(Vec3 point) const { return glm::dot(point - eye, forward); }
  [[nodiscard]] bool sees(Vec3 centre, float radius) const;
  [[nodiscard]] bool takes_shadow_from(Vec3 centre, float radius) const;

  Vec3 eye;
  Vec3 forward;

  /// A point is `abs(dot(offset, right)) - depth * spread.x` metres beyond the nearer side, and so for `up`.
  Vec3 right;
  Vec3 up;
  Vec2 spread;
  float nearest;
  float furthest;

  /// The depth from which an error of one metre may be made, and from which a radius of one metre is a point.
  float depth_per_error;
  float depth_per_radius;

  std::optional<ShadowBox> shadows;

  /// The box's axes at length 1, and half its size.
  WorldTransform sun_axes;
  Vec3 shadow_reach{0};
};

}  // namespace throng::detail::render
