// A box with its rotation as a matrix, which is the form that repeated tests against it need.
#pragma once

#include "physics/math.hpp"
#include "physics/shapes/convex_shape.hpp"

#include <cstddef>

namespace throng::detail::physics {

/// Returns the index of a box's face. They are in the order -x, +x, -y, +y, -z, +z.
inline std::size_t box_face(int axis, bool is_positive) {
  return static_cast<std::size_t>(2 * axis) + (is_positive ? 1 : 0);
}

/// An oriented bounding box (OBB). For a cylinder or a hull it holds that shape's frame and `half_extents`.
struct OrientedBox {
  Vec3 centre;
  Matrix3 axes;
  Vec3 half_extents;

  static OrientedBox of(const ConvexShape& shape) {
    return {shape.pose.position, Matrix3::of(shape.pose.rotation), shape.half_extents};
  }

  [[nodiscard]] const Vec3& axis(int index) const { return index == 0 ? axes.x : (index == 1 ? axes.y : axes.z); }
  [[nodiscard]] Vec3 to_local(Vec3 point) const { return axes.transposed_times(point - centre); }
  [[nodiscard]] Vec3 from_local(Vec3 point) const { return centre + axes * point; }

  [[nodiscard]] Vec3 normal(std::size_t face) const {
    return axis(static_cast<int>(face / 2)) * (static_cast<float>(face % 2 * 2) - 1);
  }

  /// Returns the face whose normal is closest to `direction`.
  [[nodiscard]] std::size_t support_face(Vec3 direction) const {
    const Vec3 local = axes.transposed_times(direction);
    const Float4 along{local.x, local.y, local.z, 0};
    const int best = std::min(first_lane(abs4(along) == max_of_lanes(abs4(along))), 2);
    return box_face(best, along[best] > 0);
  }
};

}  // namespace throng::detail::physics
