// The method of separating axes. Gaps here leave out the radii, and are negative for an overlap.
#pragma once

#include "physics/solid.hpp"

#include <cstddef>

namespace throng::detail::physics {

/// A face of one solid, and how far the other lies beyond it.
struct FaceGap {
  float gap = -infinite;
  std::size_t face = 0;
};

/// An edge of each.
struct EdgeGap {
  float gap = -infinite;

  /// From a to b.
  Vec3 normal{0};
  HullEdge of_a{};
  HullEdge of_b{};
};

/// It may stop at the first that is wider than `enough`.
[[nodiscard]] FaceGap widest_face_gap(const Solid& owner, const Solid& other, float enough);

/// It may pass over the edges of each that lie further than `reach` from the other's widest face.
[[nodiscard]] EdgeGap widest_edge_gap(const Solid& a, const Solid& b, FaceGap of_a, FaceGap of_b, float reach);

/// All three for two boxes, at a fraction of the cost, but of the edges only the gap.
struct BoxGaps {
  FaceGap of_a;
  FaceGap of_b;
  float of_edges = -infinite;
};
[[nodiscard]] BoxGaps gaps_of_boxes(const Convex& a, const Convex& b, float enough);

}  // namespace throng::detail::physics
