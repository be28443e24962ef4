#include "physics/hull.hpp"

#include "physics/hull_triangles.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <tuple>

namespace throng::detail::physics {
namespace {

/// Returns the points that the triangles use, and makes them refer to those.
std::vector<Vec3> used_points(std::span<const Vec3> points, std::vector<Triangle>& triangles) {
  std::vector<std::uint32_t> used;
  for (Triangle& triangle : triangles) {
    for (std::uint32_t& corner : triangle) {
      const auto place = static_cast<std::uint32_t>(std::ranges::find(used, corner) - used.begin());
      if (place == used.size()) used.push_back(corner);
      corner = place;
    }
  }
  std::vector<Vec3> kept(used.size());
  std::ranges::transform(used, kept.begin(), [&](std::uint32_t index) { return points[index]; });
  return kept;
}

/// Sums the tetrahedra between the triangles and the mean of the corners.
Moments moments_of_triangles(std::span<const Vec3> corners, std::span<const Triangle> triangles) {
  const Vec3 apex = std::accumulate(corners.begin(), corners.end(), Vec3(0)) / static_cast<float>(corners.size());
  Moments sum;
  for (const Triangle& triangle : triangles) {
    const Matrix legs{corners[triangle[0]] - apex, corners[triangle[1]] - apex, corners[triangle[2]] - apex};
    const float volume = dot(legs.x, cross(legs.y, legs.z)) / 6;
    const Vec3 all = legs * Vec3(1);
    sum.volume += volume;
    sum.centre += all * (volume / 4);
    sum.spread = sum.spread + (legs * legs.transposed() + Matrix::outer(all, all)) * (volume / 20);
  }
  const Vec3 centre = sum.centre / sum.volume;
  return {sum.volume, apex + centre, sum.spread * (1 / sum.volume) - Matrix::outer(centre, centre)};
}

/// Appends the convex outline of some corners that lie in a plane.
void add_rim(Hull& hull, std::vector<std::uint8_t> members, Vec3 normal) {
  const Vec3 across = perpendicular(normal);
  const auto place = [&](std::uint8_t corner) {
    return std::tuple(dot(hull.corners[corner], across), dot(hull.corners[corner], cross(normal, across)), corner);
  };
  std::ranges::sort(members, {}, place);

  // One chain goes out along the one side, and a second back along the other.
  std::vector<std::uint8_t>& rims = hull.topology.rims;
  const std::size_t first = rims.size();
  for (int chain = 0; chain < 2; ++chain) {
    const std::size_t start = rims.size();
    for (const std::uint8_t next : members) {
      const auto turns_left = [&] {
        const Vec3 last = hull.corners[rims.back()];
        return dot(cross(last - hull.corners[rims[rims.size() - 2]], hull.corners[next] - last), normal) > 0;
      };
      while (rims.size() >= start + 2 && !turns_left()) rims.pop_back();
      rims.push_back(next);
    }
    rims.pop_back();
    std::ranges::reverse(members);
  }
  rims.resize(std::min(rims.size(), first + max_hull_corners));
  hull.topology.faces.push_back({static_cast<std::uint16_t>(first), static_cast<std::uint16_t>(rims.size() - first)});
}

/// Merges triangles that lie nearly in one plane, the largest first. Returns the face of each.
std::vector<std::size_t> add_faces(Hull& hull, std::vector<Triangle>& triangles) {
  const auto area_of = [&](const Triangle& triangle) {
    const Vec3 first = hull.corners[triangle[0]];
    return cross(hull.corners[triangle[1]] - first, hull.corners[triangle[2]] - first);
  };
  std::ranges::sort(triangles, {}, [&](const Triangle& each) { return std::pair(-length(area_of(each)), each); });

  std::vector<std::uint64_t> members_of_faces;
  std::vector<std::size_t> faces;
  for (const Triangle& triangle : triangles) {
    std::uint64_t own = 0;
    for (const std::uint32_t corner : triangle) own |= std::uint64_t{1} << corner;
    const auto holds_all = [own](std::uint64_t members) { return (members & own) == own; };
    faces.push_back(
        static_cast<std::size_t>(std::ranges::find_if(members_of_faces, holds_all) - members_of_faces.begin()));
    if (faces.back() < members_of_faces.size()) continue;

    const Vec3 normal = unit_or(area_of(triangle), Vec3(0, 1, 0));
    const auto height_of = [normal](Vec3 corner) { return dot(normal, corner); };
    const float top = height_of(std::ranges::max(hull.corners, {}, height_of));
    const float tolerance = std::min(1e-3F * hull.outer_radius, 0.1F * top);
    std::vector<std::uint8_t> members;
    for (std::size_t corner = 0; corner < hull.corners.size(); ++corner) {
      if (height_of(hull.corners[corner]) >= top - tolerance) own |= std::uint64_t{1} << corner;
      if ((own >> corner & 1U) != 0) members.push_back(static_cast<std::uint8_t>(corner));
    }
    members_of_faces.push_back(own);
    hull.planes.push_back({normal, top});
    add_rim(hull, std::move(members), normal);
  }
  return faces;
}

/// Those between triangles of different faces.
void add_edges(Hull& hull, std::span<const Triangle> triangles, std::span<const std::size_t> faces) {
  const auto corner = [&](std::size_t side, std::size_t ahead) {
    return static_cast<std::uint8_t>(triangles[side / 3][(side + ahead) % 3]);
  };
  for (std::size_t one = 0; one < 3 * triangles.size(); ++one) {
    for (std::size_t other = 0; other < one; ++other) {
      if (corner(one, 0) == corner(other, 1) && corner(one, 1) == corner(other, 0) &&
          faces[one / 3] != faces[other / 3])
        hull.topology.edges.push_back({corner(one, 0), corner(one, 1), corner(one, 2), corner(other, 2)});
    }
  }
}

}  // namespace

Result<Hull> Hull::of(std::span<const Vec3> points) {
  if (!std::ranges::all_of(points, [](Vec3 point) { return lies_within(point, -max_shape_size, max_shape_size); }))
    return failure(fmt::format("a point of a hull is not finite, or lies beyond {} m", max_shape_size));
  Result<std::vector<Triangle>> triangles = hull_triangles(points);
  if (!triangles) return failure(triangles.error().message);
  if (points.size() > max_hull_corners) return of(used_points(points, *triangles));

  Hull hull;
  hull.source.assign(points.begin(), points.end());
  hull.corners = used_points(points, *triangles);
  hull.moments = moments_of_triangles(hull.corners, *triangles);
  for (Vec3& corner : hull.corners) {
    corner -= hull.moments.centre;
    hull.bounds.add(corner);
    hull.outer_radius = std::max(hull.outer_radius, length(corner));
  }
  if (!(hull.outer_radius >= min_shape_size / 2 && hull.moments.volume > 0))
    return failure(fmt::format("a hull must be at least {} m across", min_shape_size));
  add_edges(hull, *triangles, add_faces(hull, *triangles));
  hull.inner_radius = std::ranges::min(hull.planes, {}, &Plane::offset).offset;
  return hull;
}

}  // namespace throng::detail::physics
