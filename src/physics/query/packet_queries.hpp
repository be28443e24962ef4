// SIMD tests of a ray, a moving shape or a point against the eight triangles of a packet. They give the same bits on
// every target. Everything is in the scaled local space of the mesh or the height field.
#pragma once

#include "physics/shapes/convex_shape.hpp"
#include "physics/shapes/triangle_packet.hpp"

#include <array>

namespace throng::detail::physics {

/// A time or a distance for some of the triangles of a packet.
struct LaneTimes {
  LaneMask lanes = 0;
  std::array<float, TrianglePacket::width> times;

  /// Calls `visit(lane)` in order of time, as far as `limit`, which `visit` may lower.
  template <class Visit>
  void for_each_until(const float& limit, const Visit& visit) const {
    for (LaneMask left = lanes; left != 0;) {
      auto earliest = static_cast<std::size_t>(std::countr_zero(left));
      for_each_lane(left, [&](std::size_t lane) { earliest = times[lane] < times[earliest] ? lane : earliest; });
      if (times[earliest] > limit) return;
      visit(earliest);
      left ^= 1U << earliest;
    }
  }
};

/// A moving oriented box with rounded edges, which encloses a convex shape. For a box, a sphere or a capsule it is
/// exact.
struct SweptBounds {
  Vec3 centre;

  /// The box's axes, each as long as its half extent.
  std::array<Vec3, 3> half_axes;
  float radius;
  Vec3 direction;

  [[nodiscard]] static SweptBounds of(const ConvexShape& shape, Vec3 direction) {
    const Box box = ConvexShape{shape.kind, {}, shape.half_extents, 0, shape.hull}.bounds();
    const Vec3 half = 0.5F * box.size();
    const Matrix3 axes = Matrix3::of(shape.pose.rotation);
    return {shape.pose.position + axes * box.centre(),
            {axes.x * half.x, axes.y * half.y, axes.z * half.z},
            shape.radius,
            direction};
  }

  /// Returns the half size of its axis-aligned bounds.
  [[nodiscard]] Vec3 half_size() const {
    return glm::abs(half_axes[0]) + glm::abs(half_axes[1]) + glm::abs(half_axes[2]) + radius;
  }
};

/// Returns when a ray hits either side of each triangle, up to `duration`. The triangles are slightly enlarged, so that
/// no ray slips between two neighbours.
[[nodiscard]] LaneTimes cast_ray_at_packet(const TrianglePacket& packet, const Ray& ray, float duration);

/// Returns a lower bound on the time of impact with each triangle that the shape may hit within `duration`. For round
/// shapes the bounds are so tight that an exact cast against the earliest triangle usually rules out all the others.
[[nodiscard]] LaneTimes bound_impacts(const TrianglePacket& packet, const SweptBounds& shape, float duration);

/// Returns a tight lower bound on the distance to each triangle that may lie within `max_distance` of a point.
[[nodiscard]] LaneTimes bound_distances(const TrianglePacket& packet, Vec3 point, float max_distance);

}  // namespace throng::detail::physics
