// The form in which meshes and height fields are collided: eight neighbouring triangles, laid out for SIMD, with their
// normals and with flags that tell how the surface bends at each of their edges.
#pragma once

#include "physics/shapes/facet.hpp"
#include "physics/shapes/quickhull.hpp"

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace throng::detail::physics {

/// A set of the triangles of a packet, with a bit for each lane.
using LaneMask = std::uint32_t;

/// Calls `visit(lane)` for each lane of the mask, in ascending order.
template <class Visit>
void for_each_lane(LaneMask mask, const Visit& visit) {
  for (; mask != 0; mask &= mask - 1) visit(static_cast<std::size_t>(std::countr_zero(mask)));
}

/// A surface is *smooth* at an edge if the tangent of the angle by which it bends there is at most this.
inline constexpr float max_smooth_bend = 0.4F;

/// Flags that were found at one scale hold at another that multiplies no bend by more than this.
inline constexpr float max_bend_stretch = 2;

/// The edge flags of eight triangles, as lane masks. Edge k runs from vertex k to the next.
///
/// Only a convex edge can be *active*, that is, give a contact a normal other than that of a face. An *open* edge,
/// which has no single neighbour with the same two ends, counts as convex from both sides, and as sharp.
struct EdgeFlags {
  /// The edges that are convex as seen from the side that the normal points to, and as seen from the other side.
  std::array<std::uint8_t, 3> convex_in_front{};
  std::array<std::uint8_t, 3> convex_behind{};

  /// The triangles with an edge at which the surface is not smooth.
  std::uint8_t sharp = 0;

  /// Flags an edge whose neighbour has its third vertex `rise` above the triangle's plane and `run` beyond the edge.
  void add_bend(std::size_t lane, std::size_t edge, float rise, float run) {
    constexpr float max_flat_bend = 1e-4F;
    const unsigned bit = 1U << lane;
    convex_in_front[edge] |= static_cast<std::uint8_t>(rise < -max_flat_bend * run ? bit : 0);
    convex_behind[edge] |= static_cast<std::uint8_t>(rise > max_flat_bend * run ? bit : 0);
    sharp |= static_cast<std::uint8_t>(std::abs(rise) > max_smooth_bend * run ? bit : 0);
  }

  void open_edge(std::size_t lane, std::size_t edge) { add_bend(lane, edge, 0, -1); }

  void open_all_edges(LaneMask mask) {
    for_each_lane(mask, [this](std::size_t lane) {
      for (std::size_t edge = 0; edge < 3; ++edge) open_edge(lane, edge);
    });
  }
};

/// Up to eight triangles as a structure of arrays.
struct alignas(32) TrianglePacket {
  static constexpr std::size_t width = 8;

  /// One point for each triangle, by axis and then by lane.
  using Points = std::array<std::array<float, width>, 3>;

  /// Seen from the side that its unit normal points to, a triangle's vertices run counter-clockwise.
  std::array<Points, 3> vertices;
  Points normals;

  /// The lanes that hold a triangle. The others hold finite numbers.
  std::uint8_t used = 0;
  EdgeFlags edges;

  [[nodiscard]] Vec3 vertex(std::size_t corner, std::size_t lane) const { return point_of(vertices[corner], lane); }
  [[nodiscard]] Vec3 normal(std::size_t lane) const { return point_of(normals, lane); }

  [[nodiscard]] Facet facet(std::size_t lane) const {
    return {{vertex(0, lane), vertex(1, lane), vertex(2, lane), vertex(2, lane)}, 3, normal(lane)};
  }

  /// Returns the bounds of the triangles that are in use.
  [[nodiscard]] Box bounds() const;

  /// Returns the packet as it is in a mesh of this scale, which is positive.
  [[nodiscard]] TrianglePacket scaled(Vec3 scale) const;

  /// Computes the normals from the vertices, and drops the triangles that rounding has left without an area.
  void update_normals();

 private:
  static Vec3 point_of(const Points& points, std::size_t lane) {
    return {points[0][lane], points[1][lane], points[2][lane]};
  }
};

/// Groups a mesh's triangles into packets of neighbours, and flags their edges. Vertices count as one if they are at
/// the same position, whatever their indices.
[[nodiscard]] std::vector<TrianglePacket> packets_of(std::span<const Vec3> vertices,
                                                     std::span<const Triangle> triangles);

}  // namespace throng::detail::physics
