// The SIMD half of the contacts between a convex piece and triangles. It tests the eight triangles of a packet at once,
// and lists the pairs of *features* (vertices, edges and faces) that may touch. feature_contacts.hpp turns those into
// contact points. Everything is in the surface's local space, and nothing depends on the SIMD width.
#pragma once

#include "physics/narrow_phase/near_triangles.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace throng::detail::physics {

/// A feature of the piece, and the same feature of some of the triangles of one packet.
struct FeaturePair {
  /// The piece's feature comes first. The vertices of a sphere or a capsule are the centres of its spheres.
  enum class Kind : std::uint8_t { vertex_face, vertex_edge, edge_edge, edge_vertex, face_vertex };

  const TrianglePacket* packet;
  LaneMask lanes;
  Kind kind;

  /// The indices of the vertices or edges. They are 0 for a face, and for a capsule's axis.
  std::uint8_t of_piece;
  std::uint8_t of_triangle;
};

/// A box or a hull.
struct Polyhedron {
  Vec3 centre;
  float outer_radius;
  std::span<const Vec3> vertices;
  std::span<const HullEdge> edges;

  /// The planes of some of its faces, relative to `centre`. With fewer, the search is faster but lists more pairs.
  std::span<const Plane> bounding_planes;
};

// These two append pairs, and set `NearTriangles::general`.

/// `core` is the centre of a sphere, or the ends of a capsule's axis. `reach` is its radius plus the margin.
void find_round_pairs(std::span<NearTriangles> near, std::span<const Vec3> core, float reach,
                      FeatureTolerance tolerance, std::vector<FeaturePair>& pairs);

/// It also removes from `near` the triangles that a plane separates from the polyhedron.
void find_polyhedron_pairs(std::span<NearTriangles> near, const Polyhedron& polyhedron, float margin,
                           FeatureTolerance tolerance, std::vector<FeaturePair>& pairs);

}  // namespace throng::detail::physics
