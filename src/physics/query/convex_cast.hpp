// Ray casts and shape casts against one convex shape, which find the time of impact.
#pragma once

#include "physics/narrow_phase/convex_proxy.hpp"

#include <optional>

namespace throng::detail::physics {

/// The time of impact of a ray cast or a shape cast, with its point and normal.
struct CastHit {
  /// The time of impact, in multiples of the cast's direction vector.
  float time;
  Vec3 point;

  /// The unit normal, which points out of the obstacle.
  Vec3 normal;

  /// Whether the cast started inside the obstacle.
  bool is_inside = false;

  static CastHit inside(Vec3 point, Vec3 direction) {
    return {0, point, normalize_or(-direction, Vec3(0, 1, 0)), true};
  }
};

/// Casts `moving` along `direction * t` for t up to `duration`, and stops at most 0.1 mm short of the obstacle. Shapes
/// that start in contact and move apart do not hit.
[[nodiscard]] std::optional<CastHit> cast_shape(const ConvexProxy& obstacle, const ConvexProxy& moving, Vec3 direction,
                                                float duration);

// These do the same faster, because they build a proxy of the obstacle only if they need one.
[[nodiscard]] std::optional<CastHit> cast_shape(const ConvexShape& obstacle, const ConvexProxy& moving, Vec3 direction,
                                                float duration);
[[nodiscard]] std::optional<CastHit> cast_shape(const Facet& obstacle, const ConvexProxy& moving, Vec3 direction,
                                                float duration);

/// Casts a ray for t up to `duration`.
[[nodiscard]] std::optional<CastHit> cast_ray(const ConvexShape& obstacle, const Ray& ray, float duration);

}  // namespace throng::detail::physics
