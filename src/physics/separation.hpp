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

/// The widest of each kind.
struct Gaps {
  FaceGap of_a;
  FaceGap of_b;
  EdgeGap of_edges;

  [[nodiscard]] float of_faces() const { return std::max(of_a.gap, of_b.gap); }
  [[nodiscard]] float widest() const { return std::max(of_faces(), of_edges.gap); }
};

// Both may stop at the first gap that is wider than `enough`.

/// If the distance between the two is known, it spares the edges that lie too far away. Otherwise it is infinite.
[[nodiscard]] Gaps gaps_between(const Solid& a, const Solid& b, float enough, float distance);

/// The same for two boxes, at a fraction of the cost.
[[nodiscard]] Gaps gaps_of_boxes(const Convex& a, const Convex& b, float enough);

}  // namespace throng::detail::physics
