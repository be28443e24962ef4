#include "physics/solid.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

struct Topologies {
  Topology point{};
  Topology segment{{}, {}, {{0, 1, 0, 0}}};
  Topology triangle{{{0, 3}}, {0, 1, 2}, {{0, 1, 2, 2}, {1, 2, 0, 0}, {2, 0, 1, 1}}};
  Topology quadrilateral{{{0, 4}}, {0, 1, 2, 3}, {{0, 1, 2, 3}, {1, 2, 3, 0}, {2, 3, 0, 1}, {3, 0, 1, 2}}};

  /// Bits 0, 1 and 2 of a corner's number say on which side of x, y and z it lies.
  Topology box{{{0, 4}, {4, 4}, {8, 4}, {12, 4}, {16, 4}, {20, 4}},
               {0, 4, 6, 2, 1, 3, 7, 5, 0, 1, 5, 4, 2, 6, 7, 3, 0, 2, 3, 1, 4, 5, 7, 6},
               {{0, 1, 2, 4},
                {2, 3, 0, 6},
                {4, 5, 6, 0},
                {6, 7, 4, 2},
                {0, 2, 1, 4},
                {1, 3, 0, 5},
                {4, 6, 5, 0},
                {5, 7, 4, 1},
                {0, 4, 1, 2},
                {1, 5, 0, 3},
                {2, 6, 3, 0},
                {3, 7, 2, 1}}};
};

const Topologies& topologies() {
  static const Topologies all;
  return all;
}

}  // namespace

Solid::Solid(const Convex& convex) : radius_(convex.radius) {
  if (convex.kind == ShapeKind::box) {
    add_box(convex);
  } else if (convex.kind == ShapeKind::hull) {
    add_hull(convex);
  } else {
    const bool is_capsule = convex.kind == ShapeKind::capsule;
    const Vec3 to_end = convex.pose.transform_direction(convex.half);
    corners_[0] = convex.pose.position - to_end;
    corners_[1] = convex.pose.position + to_end;
    corner_count_ = is_capsule ? 2 : 1;
    topology_ = is_capsule ? &topologies().segment : &topologies().point;
  }
}

Solid::Solid(const Facet& facet)
    : corner_count_(facet.count), topology_(facet.count == 3 ? &topologies().triangle : &topologies().quadrilateral) {
  std::ranges::copy(facet.corners, corners_.begin());
  planes_[0] = {facet.normal, dot(facet.normal, facet.corners[0])};
}

void Solid::add_box(const Convex& box) {
  const Matrix turn = Matrix::of(box.pose.rotation);
  const std::array axes{turn.x, turn.y, turn.z};
  corners_[0] = box.pose.position;
  corner_count_ = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const Vec3 direction = axes[static_cast<std::size_t>(axis)];
    for (std::size_t i = 0; i < corner_count_; ++i) {
      corners_[corner_count_ + i] = corners_[i] + direction * box.half[axis];
      corners_[i] -= direction * box.half[axis];
    }
    corner_count_ *= 2;
    const float centre = dot(direction, box.pose.position);
    planes_[box_face(axis, false)] = {-direction, box.half[axis] - centre};
    planes_[box_face(axis, true)] = {direction, box.half[axis] + centre};
  }
  topology_ = &topologies().box;
}

void Solid::add_hull(const Convex& hull) {
  const Matrix turn = Matrix::of(hull.pose.rotation);
  const Vec3 scale = hull.half;
  for (const Vec3 corner : hull.hull->corners) corners_[corner_count_++] = hull.pose.position + turn * (corner * scale);

  const bool is_uniform = least_of(scale) == most_of(scale);
  std::ranges::transform(hull.hull->planes, planes_.begin(), [&](const Plane& plane) {
    const float stretch = is_uniform ? scale.x : 1 / length(plane.normal / scale);
    const Vec3 normal = turn * (is_uniform ? plane.normal : plane.normal / scale * stretch);
    return Vec4(normal, plane.offset * stretch + dot(normal, hull.pose.position));
  });
  topology_ = &hull.hull->topology;
}

std::size_t Solid::face_toward(Vec3 direction) const {
  return best_of(face_count(), [&](std::size_t face) { return dot(normal(face), direction); });
}

std::size_t Solid::corner_toward(Vec3 direction) const {
  return best_of(corner_count_, [&](std::size_t corner) { return dot(corners_[corner], direction); });
}

}  // namespace throng::detail::physics
