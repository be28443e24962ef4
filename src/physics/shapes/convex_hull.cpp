// Turns the triangles that Quickhull finds into a `ConvexHull`: it merges coplanar triangles into faces, lists the
// edges, and integrates the mass properties.
#include "physics/shapes/convex_hull.hpp"

#include "core/internal/assert.hpp"
#include "physics/shapes/quickhull.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <tuple>

namespace throng::detail::physics {
namespace {

/// Returns only the points that the triangles use, and renumbers the triangles to match.
std::vector<Vec3> used_points(std::span<const Vec3> points, std::vector<Triangle>& triangles) {
  std::vector<std::uint32_t> used;
  for (Triangle& triangle : triangles) {
    for (std::uint32_t& vertex : triangle) {
      const auto index = static_cast<std::uint32_t>(std::ranges::find(used, vertex) - used.begin());
      if (index == used.size()) used.push_back(vertex);
      vertex = index;
    }
  }
  std::vector<Vec3> kept(used.size());
  std::ranges::transform(used, kept.begin(), [&](std::uint32_t index) { return points[index]; });
  return kept;
}

/// Integrates the moments over the tetrahedra between each triangle and the mean of the vertices.
Moments moments_of_triangles(std::span<const Vec3> vertices, std::span<const Triangle> triangles) {
  const Vec3 apex = std::accumulate(vertices.begin(), vertices.end(), Vec3(0)) / static_cast<float>(vertices.size());
  Moments sum;
  for (const Triangle& triangle : triangles) {
    const Matrix3 edges{vertices[triangle[0]] - apex, vertices[triangle[1]] - apex, vertices[triangle[2]] - apex};
    const float volume = dot(edges.x, cross(edges.y, edges.z)) / 6;
    const Vec3 all = edges * Vec3(1);
    sum.volume += volume;
    sum.centre += all * (volume / 4);
    sum.covariance = sum.covariance + (edges * edges.transposed() + Matrix3::outer(all, all)) * (volume / 20);
  }
  const Vec3 centre = sum.centre / sum.volume;
  return {sum.volume, apex + centre, sum.covariance * (1 / sum.volume) - Matrix3::outer(centre, centre)};
}

/// Appends a face: the two-dimensional convex hull of some coplanar vertices, by Andrew's monotone chain.
void add_face_polygon(ConvexHull& hull, std::vector<std::uint8_t> members, Vec3 normal) {
  const Vec3 across = perpendicular(normal);
  const auto sort_key = [&](std::uint8_t vertex) {
    return std::tuple(dot(hull.vertices[vertex], across), dot(hull.vertices[vertex], cross(normal, across)), vertex);
  };
  std::ranges::sort(members, {}, sort_key);

  // The first chain runs along one side of the polygon, and the second returns along the other.
  std::vector<std::uint8_t>& face_indices = hull.topology.face_indices;
  const std::size_t first = face_indices.size();
  for (int chain = 0; chain < 2; ++chain) {
    const std::size_t start = face_indices.size();
    for (const std::uint8_t next : members) {
      const auto turns_left = [&] {
        const Vec3 last = hull.vertices[face_indices.back()];
        return dot(cross(last - hull.vertices[face_indices[face_indices.size() - 2]], hull.vertices[next] - last),
                   normal) > 0;
      };
      while (face_indices.size() >= start + 2 && !turns_left()) face_indices.pop_back();
      face_indices.push_back(next);
    }
    face_indices.pop_back();
    std::ranges::reverse(members);
  }
  face_indices.resize(std::min(face_indices.size(), first + max_hull_corners));
  hull.topology.faces.push_back(
      {static_cast<std::uint16_t>(first), static_cast<std::uint16_t>(face_indices.size() - first)});
}

/// Lists the faces that meet at each vertex, given a bit mask of the vertices of each face.
void add_vertex_faces(ConvexHull& hull, std::span<const std::uint64_t> members_of_faces) {
  hull.first_vertex_face.push_back(0);
  for (std::size_t vertex = 0; vertex < hull.vertices.size(); ++vertex) {
    for (std::size_t face = 0; face < members_of_faces.size(); ++face) {
      if ((members_of_faces[face] >> vertex & 1U) != 0) hull.vertex_faces.push_back(static_cast<std::uint8_t>(face));
    }
    hull.first_vertex_face.push_back(static_cast<std::uint16_t>(hull.vertex_faces.size()));
    THRONG_ASSERT(!hull.faces_around(vertex).empty());
  }
}

/// Merges nearly coplanar triangles into faces, starting from the largest. Returns the face index of each triangle.
std::vector<std::size_t> add_faces(ConvexHull& hull, std::vector<Triangle>& triangles) {
  const auto area_of = [&](const Triangle& triangle) {
    const Vec3 first = hull.vertices[triangle[0]];
    return cross(hull.vertices[triangle[1]] - first, hull.vertices[triangle[2]] - first);
  };
  std::ranges::sort(triangles, {}, [&](const Triangle& each) { return std::pair(-length(area_of(each)), each); });

  std::vector<std::uint64_t> members_of_faces;
  std::vector<std::size_t> faces;
  for (const Triangle& triangle : triangles) {
    std::uint64_t vertex_mask = 0;
    for (const std::uint32_t vertex : triangle) vertex_mask |= std::uint64_t{1} << vertex;
    const auto contains_triangle = [vertex_mask](std::uint64_t members) {
      return (members & vertex_mask) == vertex_mask;
    };
    faces.push_back(
        static_cast<std::size_t>(std::ranges::find_if(members_of_faces, contains_triangle) - members_of_faces.begin()));
    if (faces.back() < members_of_faces.size()) continue;

    const Vec3 normal = normalize_or(area_of(triangle), Vec3(0, 1, 0));
    const auto signed_distance = [normal](Vec3 vertex) { return dot(normal, vertex); };
    const float offset = signed_distance(std::ranges::max(hull.vertices, {}, signed_distance));
    const float tolerance = std::min(face_merge_tolerance * hull.outer_radius, 0.1F * offset);
    std::vector<std::uint8_t> members;
    for (std::size_t vertex = 0; vertex < hull.vertices.size(); ++vertex) {
      if (signed_distance(hull.vertices[vertex]) >= offset - tolerance) vertex_mask |= std::uint64_t{1} << vertex;
      if ((vertex_mask >> vertex & 1U) != 0) members.push_back(static_cast<std::uint8_t>(vertex));
    }
    members_of_faces.push_back(vertex_mask);
    hull.planes.push_back({normal, offset});
    add_face_polygon(hull, std::move(members), normal);
  }
  add_vertex_faces(hull, members_of_faces);
  return faces;
}

/// Lists the edges that lie between triangles of different faces.
void add_edges(ConvexHull& hull, std::span<const Triangle> triangles, std::span<const std::size_t> faces) {
  const auto vertex = [&](std::size_t half_edge, std::size_t offset) {
    return static_cast<std::uint8_t>(triangles[half_edge / 3][(half_edge + offset) % 3]);
  };
  for (std::size_t one = 0; one < 3 * triangles.size(); ++one) {
    for (std::size_t other = 0; other < one; ++other) {
      if (vertex(one, 0) == vertex(other, 1) && vertex(one, 1) == vertex(other, 0) &&
          faces[one / 3] != faces[other / 3])
        hull.topology.edges.push_back({vertex(one, 0), vertex(one, 1), vertex(one, 2), vertex(other, 2)});
    }
  }
}

/// Copies the vertices and the planes into their SIMD blocks.
void fill_blocks(ConvexHull& hull) {
  const auto vertex = [&](std::size_t i) { return hull.vertices[std::min(i, hull.vertices.size() - 1)]; };
  hull.vertex_blocks.clear();
  for (std::size_t i = 0; i < hull.vertices.size(); i += 4)
    hull.vertex_blocks.push_back(Vec3x4::of(vertex(i), vertex(i + 1), vertex(i + 2), vertex(i + 3)));

  const auto plane = [&](std::size_t i) { return hull.planes[std::min(i, hull.planes.size() - 1)]; };
  hull.plane_blocks.clear();
  for (std::size_t i = 0; i < hull.planes.size(); i += 4) {
    hull.plane_blocks.push_back(
        {Vec3x4::of(plane(i).normal, plane(i + 1).normal, plane(i + 2).normal, plane(i + 3).normal),
         Float4{plane(i).offset, plane(i + 1).offset, plane(i + 2).offset, plane(i + 3).offset}});
  }
}

/// Returns the reflection in the plane x = 0. That turns each face inside out, so its vertices are reversed.
ConvexHull reflected_in_x(ConvexHull hull) {
  const Vec3 signs(-1, 1, 1);
  hull.source = {};
  for (Vec3& vertex : hull.vertices) vertex *= signs;
  for (Plane& plane : hull.planes) plane.normal *= signs;
  for (const HullFace face : hull.topology.faces)
    std::ranges::reverse(std::span(hull.topology.face_indices).subspan(face.first, face.count));
  hull.moments.centre *= signs;
  hull.moments.covariance = Matrix3::diagonal(signs) * hull.moments.covariance * Matrix3::diagonal(signs);
  hull.bounds = {glm::min(hull.bounds.min * signs, hull.bounds.max * signs),
                 glm::max(hull.bounds.min * signs, hull.bounds.max * signs)};
  fill_blocks(hull);
  return hull;
}

}  // namespace

Result<ConvexHull> ConvexHull::of(std::span<const Vec3> points) {
  if (!std::ranges::all_of(points, [](Vec3 point) { return in_range(point, -max_shape_size, max_shape_size); }))
    return failure(fmt::format("a point of a hull is not finite, or lies beyond {} m", max_shape_size));
  Result<std::vector<Triangle>> triangles = quickhull(points);
  if (!triangles) return failure(triangles.error().message);
  if (points.size() > max_hull_corners) return of(used_points(points, *triangles));

  ConvexHull hull;
  hull.source.assign(points.begin(), points.end());
  hull.vertices = used_points(points, *triangles);
  THRONG_ASSERT(hull.vertices.size() <= max_hull_corners);
  hull.moments = moments_of_triangles(hull.vertices, *triangles);
  for (Vec3& vertex : hull.vertices) {
    vertex -= hull.moments.centre;
    hull.bounds.add(vertex);
    hull.outer_radius = std::max(hull.outer_radius, length(vertex));
  }
  if (!(hull.outer_radius >= min_shape_size / 2 && hull.moments.volume > 0))
    return failure(fmt::format("a hull must be at least {} m across", min_shape_size));
  add_edges(hull, *triangles, add_faces(hull, *triangles));
  THRONG_ASSERT(hull.planes.size() == hull.topology.faces.size() && hull.planes.size() <= max_hull_faces);
  hull.inner_radius = std::ranges::min(hull.planes, {}, &Plane::offset).offset;
  fill_blocks(hull);
  hull.mirrored = std::make_shared<ConvexHull>(reflected_in_x(hull));
  return hull;
}

}  // namespace throng::detail::physics
