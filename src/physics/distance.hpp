#pragma once

#include "physics/solid.hpp"

#include <optional>

namespace throng::detail::physics {

/// The nearest points of two solids, without their radii.
struct Nearest {
  Vec3 on_a;
  Vec3 on_b;

  /// From a to b. If the distance is 0, so is this.
  Vec3 direction;
  float distance;
};

/// With b moved by `shift`.
[[nodiscard]] Nearest nearest_points(const Solid& a, const Solid& b, Vec3 shift = Vec3(0));

/// Between their surfaces. It is not positive if they overlap.
[[nodiscard]] inline float gap_between(const Solid& a, const Solid& b) {
  return nearest_points(a, b).distance - a.radius() - b.radius();
}

/// Where something first touches an obstacle.
struct Strike {
  float time;
  Vec3 point;

  /// Out of the obstacle.
  Vec3 normal;

  /// They overlapped from the start.
  bool is_inside = false;

  static Strike inside(Vec3 point, Vec3 direction) { return {0, point, unit_or(-direction, Vec3(0, 1, 0)), true}; }
};

/// It stops a tenth of a millimetre short at most. Solids that touch and move apart do not strike.
[[nodiscard]] std::optional<Strike> sweep_at(const Solid& obstacle, const Solid& mover, Vec3 direction, float duration);

[[nodiscard]] std::optional<Strike> ray_at(const Convex& obstacle, const Ray& ray, float duration);

}  // namespace throng::detail::physics
