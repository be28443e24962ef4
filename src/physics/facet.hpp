#pragma once

#include "physics/algebra.hpp"

#include <array>
#include <cstdint>
#include <optional>
#include <span>

namespace throng::detail::physics {

/// A flat, convex triangle or quadrilateral of a surface.
struct Facet {
  std::array<Vec3, 4> corners;
  std::uint32_t count;

  /// Seen from this side, the corners go round counter-clockwise.
  Vec3 normal;

  static Facet of(std::span<const Vec3> rim) {
    const Vec3 area = cross(rim[2] - rim[0], rim.back() - rim[1]);
    return {{rim[0], rim[1], rim[2], rim.back()}, static_cast<std::uint32_t>(rim.size()), unit_or(area, Vec3(0, 1, 0))};
  }

  [[nodiscard]] std::span<const Vec3> rim() const { return {corners.data(), count}; }
  [[nodiscard]] float height_of(Vec3 point) const { return dot(normal, point - corners[0]); }

  [[nodiscard]] Box bounds() const {
    return {glm::min(glm::min(corners[0], corners[1]), glm::min(corners[2], corners[3])),
            glm::max(glm::max(corners[0], corners[1]), glm::max(corners[2], corners[3]))};
  }

  [[nodiscard]] Facet flipped() const {
    return {{corners[0], corners[count - 1], corners[count - 2], corners[1]}, count, -normal};
  }

  /// Whether a point lies straight above or below it.
  [[nodiscard]] bool covers(Vec3 point, float tolerance) const {
    Vec3 from = corners[count - 1];
    for (const Vec3 to : rim()) {
      const float outside = dot(cross(to - from, normal), point - from);
      if (outside > 0 && square(outside) > square(tolerance) * length_squared(to - from)) return false;
      from = to;
    }
    return true;
  }

  /// From either side. Neighbours overlap a little, so that no ray slips between them.
  [[nodiscard]] std::optional<float> hit(const Ray& ray, float duration) const {
    const float time = -height_of(ray.origin) / dot(normal, ray.direction);
    if (!lies_within(time, 0, std::min(duration, huge))) return std::nullopt;
    const Vec3 point = ray.at(time);
    return covers(point, 1e-6F * (1 + length(point) + length(ray.origin))) ? std::optional(time) : std::nullopt;
  }
};

}  // namespace throng::detail::physics
