// The separating axis test (SAT) for two boxes. The 15 candidate axes are the face normals of each, and the cross
// products of an edge of each. Separations are negative for penetration.
#pragma once

#include "physics/shapes/oriented_box.hpp"

#include <cstddef>

namespace throng::detail::physics {

/// A face of one box, and the distance of the other box's deepest vertex above it.
struct FaceQuery {
  float separation = -infinity;
  std::size_t face = 0;
};

/// An edge direction of each box, as the index of its axis, and the separation along their cross product.
struct EdgeQuery {
  float separation = -infinity;
  int axis_a = 0;
  int axis_b = 0;
};

/// The axis of greatest separation among the faces of a, among those of b, and among the edge pairs.
struct SatResult {
  FaceQuery face_a;
  FaceQuery face_b;
  EdgeQuery edges;

  [[nodiscard]] float face_separation() const { return std::max(face_a.separation, face_b.separation); }
  [[nodiscard]] float max_separation() const { return std::max(face_separation(), edges.separation); }
};

/// It may return as soon as it finds a separation above `early_out`.
[[nodiscard]] SatResult sat_boxes(const OrientedBox& a, const OrientedBox& b, float early_out);

}  // namespace throng::detail::physics
