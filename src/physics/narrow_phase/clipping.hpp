// Clipping turns one contact normal into a set of contact points: those of the *incident* feature of one shape that
// lie over the *reference* feature of the other.
#pragma once

#include "physics/float4.hpp"
#include "physics/narrow_phase/convex_proxy.hpp"

#include <array>
#include <cstddef>

namespace throng::detail::physics {

/// One point of a manifold, on the surface of b. `gap` is its separation in metres, which is negative for penetration:
/// the matching point on a lies that far back along the normal. Files store both names.
struct ContactPoint {
  Vec3 position;
  float gap;
};

/// Clipping gives up to two points for each incident edge and one for each reference vertex, and writes one beyond.
using ContactPoints = std::array<ContactPoint, 3 * max_hull_corners + 1>;

/// A convex polygon, a segment or a point on the core of a shape, as blocks of four edges.
class SupportFeature {
 public:
  struct Edges {
    Vec3x4 from;
    Vec3x4 to;
  };

  /// A face of a box.
  SupportFeature(const OrientedBox& box, std::size_t face);

  /// A face. A cylinder's cap is an inscribed octagon, with one vertex on the side that `direction` leans to.
  SupportFeature(const ConvexProxy& convex, std::size_t face, Vec3 direction);

  /// The core of a round shape, the line on a cylinder's side, or the face, whichever best faces `direction`.
  SupportFeature(const ConvexProxy& convex, Vec3 direction);

  /// The last block is filled by repeating the last edge. A segment or a point has one edge.
  [[nodiscard]] std::span<const Edges> blocks() const { return {blocks_.data(), (edge_count_ + 3) / 4}; }
  [[nodiscard]] std::size_t edge_count() const { return edge_count_; }
  [[nodiscard]] bool is_polygon() const { return edge_count_ > 1; }
  [[nodiscard]] Vec3 first_vertex() const { return blocks_[0].from[0]; }

  /// The outward unit normal of a polygon.
  [[nodiscard]] Vec3 normal() const { return normal_; }

 private:
  void set_face(const ConvexProxy& convex, std::size_t face, Vec3 direction);
  void set_box_face(const OrientedBox& box, std::size_t face);
  void set_cap(const ConvexProxy& cylinder, std::size_t face, Vec3 direction);
  void set_segment(Vec3 from, Vec3 to);

  std::array<Edges, max_hull_corners / 4> blocks_;
  std::size_t edge_count_ = 0;
  Vec3 normal_{0};
};

/// The feature that is clipped, the radius that rounds it, and the greatest separation of a point that is kept.
struct IncidentFeature {
  const SupportFeature& feature;
  float radius;
  float margin;
};

// Each function writes the points that it keeps, on the incident shape's surface, and returns their number.

/// Clips to the side planes of a polygon. Separations are along its normal.
[[nodiscard]] std::size_t clip_to_polygon(const SupportFeature& reference, const IncidentFeature& incident,
                                          ContactPoints& points);

/// Clips to the circle of a cylinder's cap. Separations are along its normal.
[[nodiscard]] std::size_t clip_to_cap(const ConvexProxy& cylinder, std::size_t face, const IncidentFeature& incident,
                                      ContactPoints& points);

/// Clips to the length of a capsule or a cylinder, and keeps the points that lie over the line on its side which faces
/// `normal`. Separations are along `normal`.
[[nodiscard]] std::size_t clip_to_side(const ConvexProxy& reference, Vec3 normal, const IncidentFeature& incident,
                                       ContactPoints& points);

}  // namespace throng::detail::physics
