// Culls the triangles of packets against a convex piece, and tests them for overlaps, eight at a time. Everything is in
// the surface's local space, and nothing depends on the SIMD width.
#pragma once

#include "physics/shapes/convex_shape.hpp"
#include "physics/shapes/triangle_packet.hpp"

#include <span>
#include <vector>

namespace throng::detail::physics {

/// A rounded, oriented box that encloses a piece and its margin, and the axis-aligned bounds of the same two.
struct EnclosingBox {
  Vec3 centre;
  Matrix3 half_axes;
  float radius;
  Box bounds;

  static EnclosingBox of(const ConvexShape& piece, float margin) {
    const Box bounds = piece.bounds().expanded(margin);
    if (piece.kind == ShapeKind::sphere)
      return {piece.pose.position, Matrix3::diagonal(Vec3(0)), piece.radius + margin, bounds};
    const Vec3 half = piece.half_extents *
                      (piece.hull != nullptr ? glm::max(piece.hull->bounds.max, -piece.hull->bounds.min) : Vec3(1));
    const Matrix3 axes = Matrix3::of(piece.pose.rotation);
    return {piece.pose.position, {axes.x * half.x, axes.y * half.y, axes.z * half.z}, piece.radius + margin, bounds};
  }
};

/// The triangles of one packet that may be within the margin of a piece.
struct NearTriangles {
  const TrianglePacket* packet;
  LaneMask lanes;

  /// Those that have the piece's centre behind them.
  LaneMask behind;

  /// Those for which feature pairs are not enough, and which need the general convex test.
  LaneMask general = 0;

  /// Returns the lanes in which an edge is convex, as seen from behind in the lanes of `seen_from_behind`.
  [[nodiscard]] LaneMask convex(std::size_t edge, LaneMask seen_from_behind) const {
    const EdgeFlags& flags = packet->edges;
    return lanes & ((flags.convex_in_front[edge] & ~seen_from_behind) | (flags.convex_behind[edge] & seen_from_behind));
  }

  // The rest see the triangles from the piece's centre.
  [[nodiscard]] Facet front_of(std::size_t lane) const {
    return (behind >> lane & 1U) != 0 ? packet->facet(lane).flipped() : packet->facet(lane);
  }
  [[nodiscard]] LaneMask convex(std::size_t edge) const { return convex(edge, behind); }
  [[nodiscard]] LaneMask beside_convex_edge(std::size_t corner) const {
    return convex(corner) | convex((corner + 2) % 3);
  }
};

/// How exact the tests of features are.
struct FeatureTolerance {
  /// Points that are this close, in metres, are one.
  float distance;

  /// The angle, in radians, by which a contact normal may lie outside the normal cone of a feature.
  float angle;
};

/// Replaces `near` with the triangles whose bounds and planes `box` overlaps.
void find_near_triangles(std::span<const TrianglePacket* const> packets, const EnclosingBox& box,
                         std::vector<NearTriangles>& near);

/// Returns the same for one packet.
[[nodiscard]] LaneMask near_lanes(const TrianglePacket& packet, const EnclosingBox& box);

/// Whether any triangle of the packet is within `radius` of `centre`.
[[nodiscard]] bool overlaps_sphere(const TrianglePacket& packet, Vec3 centre, float radius);

/// Whether the surface really ends or bends away at `point`: no triangle through it rises above the plane there that
/// has this normal.
[[nodiscard]] bool is_active_at(std::span<const NearTriangles> near, Vec3 point, Vec3 normal,
                                FeatureTolerance tolerance);

}  // namespace throng::detail::physics
