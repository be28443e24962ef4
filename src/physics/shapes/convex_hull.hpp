// A convex hull with polygonal faces, edges and mass properties, as collision detection needs it.
#pragma once

#include <throng/core/error.hpp>
#include <throng/physics/shape.hpp>

#include "physics/float4.hpp"
#include "physics/math.hpp"

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace throng::detail::physics {

/// The most faces that Euler's formula allows.
inline constexpr std::size_t max_hull_faces = 2 * max_hull_corners - 4;

/// Triangles are merged into one face if they lie in one plane to within this fraction of the hull's outer radius.
inline constexpr float face_merge_tolerance = 1e-3F;

/// A range of `Topology::face_indices`.
struct HullFace {
  std::uint16_t first;
  std::uint16_t count;
};

/// An edge as four vertex indices: its two ends, and one further vertex of each of the two faces that meet at it.
struct HullEdge {
  std::uint8_t from;
  std::uint8_t to;
  std::uint8_t left;
  std::uint8_t right;
};

/// The connectivity of a convex polyhedron.
struct Topology {
  std::vector<HullFace> faces;

  /// The vertex indices of each face in turn, counter-clockwise as seen from outside.
  std::vector<std::uint8_t> face_indices;
  std::vector<HullEdge> edges;
};

/// The volume of a solid in m³, its centroid, and its covariance: the mean of r rᵀ, with r measured from the centroid.
struct Moments {
  float volume = 0;
  Vec3 centre{0};
  Matrix3 covariance = Matrix3::diagonal(Vec3(0));
};

/// Four planes, as a structure of arrays.
struct Plane4 {
  Vec3x4 normal;
  Float4 offset;
};

/// A convex hull of at most `max_hull_corners` vertices.
struct ConvexHull {
  /// The points from which `of` rebuilds exactly this hull. Files store only these.
  std::vector<Vec3> source;

  /// The vertices, and one plane for each face, both relative to the centroid.
  std::vector<Vec3> vertices;
  std::vector<Plane> planes;
  Topology topology;

  /// The same vertices and planes in blocks of four. The last block of each is filled by repeating the last item.
  std::vector<Vec3x4> vertex_blocks;
  std::vector<Plane4> plane_blocks;

  /// The faces that meet at each vertex in turn, and for each vertex where its own begin. One more entry ends the last.
  std::vector<std::uint8_t> vertex_faces;
  std::vector<std::uint16_t> first_vertex_face;

  /// The reflection of this hull in the plane x = 0, which shapes of negative scale use. It has no `source`, and no
  /// reflection of its own.
  std::shared_ptr<const ConvexHull> mirrored;

  Moments moments;

  /// The bounds of `vertices`, and the radii of the inscribed and the enclosing sphere about the centroid.
  Box bounds;
  float inner_radius = 0;
  float outer_radius = 0;

  [[nodiscard]] std::span<const std::uint8_t> faces_around(std::size_t vertex) const {
    return {vertex_faces.data() + first_vertex_face[vertex], vertex_faces.data() + first_vertex_face[vertex + 1]};
  }

  /// Builds the hull of the points. It fails if they are not finite, too close together or coplanar.
  [[nodiscard]] static Result<ConvexHull> of(std::span<const Vec3> points);
};

}  // namespace throng::detail::physics
