#include "physics/separation.hpp"

#include <array>

namespace throng::detail::physics {
namespace {

/// Edges that are more nearly parallel than this, as a squared sine, make no axis.
constexpr float parallel_edges = 1e-6F;

/// An edge, with the directions from it into its two faces.
struct Ridge {
  Vec3 from;
  Vec3 along;
  Vec3 left;
  Vec3 right;
  HullEdge edge;
};

using Ridges = std::array<Ridge, 3 * max_hull_corners>;

std::span<const Ridge> ridges_near(const Solid& solid, const Solid& other, FaceGap of_other, float reach,
                                   Ridges& room) {
  const std::span<const Vec3> corners = solid.corners();
  const bool takes_all = reach == infinite || other.face_count() == 0;
  const auto is_near = [&](std::uint8_t corner) { return other.height_over(of_other.face, corners[corner]) <= reach; };
  std::size_t count = 0;
  for (const HullEdge edge : solid.edges()) {
    if (!takes_all && !is_near(edge.from) && !is_near(edge.to)) continue;
    const Vec3 from = corners[edge.from];
    room[count++] = {from, corners[edge.to] - from, corners[edge.left] - from, corners[edge.right] - from, edge};
  }
  return {room.data(), count};
}

void widen(FaceGap& widest, Vec3 gaps, Vec3 side) {
  for (int axis = 0; axis < 3; ++axis) {
    if (gaps[axis] > widest.gap) widest = {gaps[axis], box_face(axis, side[axis] > 0)};
  }
}

FaceGap widest_face_gap(const Solid& owner, const Solid& other, float enough) {
  FaceGap widest;
  for (std::size_t face = 0; face < owner.face_count() && widest.gap <= enough; ++face) {
    float gap = infinite;
    for (const Vec3 corner : other.corners()) gap = std::min(gap, owner.height_over(face, corner));
    if (gap > widest.gap) widest = {gap, face};
  }
  return widest;
}

/// It may pass over the edges of each that lie further than `reach` from the other's widest face.
EdgeGap widest_edge_gap(const Solid& a, const Solid& b, FaceGap of_a, FaceGap of_b, float reach) {
  Ridges room_of_a;
  Ridges room_of_b;
  const std::span<const Ridge> ridges_of_b = ridges_near(b, a, of_a, reach, room_of_b);
  EdgeGap widest;
  for (const Ridge& one : ridges_near(a, b, of_b, reach, room_of_a)) {
    for (const Ridge& other : ridges_of_b) {
      // The axis counts if each edge is the furthest that its solid reaches along it, toward the other.
      const Vec3 axis = cross(one.along, other.along);
      const Vec4 slopes(dot(axis, one.left), dot(axis, one.right), -dot(axis, other.left), -dot(axis, other.right));
      const float highest = std::max({slopes.x, slopes.y, slopes.z, slopes.w});
      const float lowest = std::min({slopes.x, slopes.y, slopes.z, slopes.w});
      if (highest > 0 && lowest < 0) continue;

      const float squared = length_squared(axis);
      if (squared <= parallel_edges * length_squared(one.along) * length_squared(other.along)) continue;
      const Vec3 normal = axis * ((highest > 0 ? -1.0F : 1.0F) / std::sqrt(squared));
      if (const float gap = dot(normal, other.from - one.from); gap > widest.gap)
        widest = {gap, normal, one.edge, other.edge};
    }
  }
  return widest;
}

/// The edge of a box along one of its axes that reaches furthest in a direction, which is in its own space.
HullEdge box_edge(int axis, Vec3 direction) {
  const unsigned corner = (direction.x > 0 ? 1U : 0U) | (direction.y > 0 ? 2U : 0U) | (direction.z > 0 ? 4U : 0U);
  const unsigned along = 1U << static_cast<unsigned>(axis);
  return {static_cast<std::uint8_t>(corner & ~along), static_cast<std::uint8_t>(corner | along), 0, 0};
}

}  // namespace

Gaps gaps_between(const Solid& a, const Solid& b, float enough, float distance) {
  Gaps gaps{widest_face_gap(a, b, enough), {}, {}};
  if (gaps.of_faces() <= enough) gaps.of_b = widest_face_gap(b, a, enough);
  if (gaps.of_faces() <= enough)
    gaps.of_edges = widest_edge_gap(a, b, gaps.of_a, gaps.of_b, std::max(distance, -gaps.of_faces()) + 1e-3F);
  return gaps;
}

Gaps gaps_of_boxes(const Convex& a, const Convex& b, float enough) {
  const RigidTransform relative = into(a.pose, b.pose);
  const Matrix axes = Matrix::of(relative.rotation);
  const Matrix extents = axes.absolute();
  const Vec3 offset = relative.position;
  const Vec3 offset_in_b = axes.transposed_times(offset);

  Gaps gaps;
  widen(gaps.of_a, glm::abs(offset) - a.half - extents * b.half, offset);
  widen(gaps.of_b, glm::abs(offset_in_b) - b.half - extents.transposed_times(a.half), -offset_in_b);
  if (gaps.of_faces() > enough) return gaps;

  // Each edge of b against all three of a. `others` is how far its other two sides reach along each axis.
  const std::array edges{axes.x, axes.y, axes.z};
  const std::array others{extents.z * b.half.y + extents.y * b.half.z, extents.x * b.half.z + extents.z * b.half.x,
                          extents.y * b.half.x + extents.x * b.half.y};
  float widest = -infinite;
  int pair = 0;
  for (std::size_t i = 0; i < edges.size(); ++i) {
    const Vec3 size = glm::abs(edges[i]);
    const Vec3 own(a.half.y * size.z + a.half.z * size.y, a.half.z * size.x + a.half.x * size.z,
                   a.half.x * size.y + a.half.y * size.x);
    const Vec3 scaled = glm::abs(cross(edges[i], offset)) - own - others[i];
    const Vec3 squares = size * size;
    const Vec3 squared(squares.y + squares.z, squares.z + squares.x, squares.x + squares.y);
    for (int axis = 0; axis < 3; ++axis) {
      const float gap = squared[axis] > parallel_edges ? scaled[axis] / std::sqrt(squared[axis]) : -infinite;
      pair = gap > widest ? 3 * static_cast<int>(i) + axis : pair;
      widest = std::max(widest, gap);
    }
  }
  if (widest <= gaps.of_faces()) return gaps;

  Vec3 along_a(0);
  along_a[pair % 3] = 1;
  const Vec3 across = glm::normalize(cross(along_a, edges[static_cast<std::size_t>(pair / 3)]));
  const Vec3 normal = dot(across, offset) < 0 ? -across : across;
  gaps.of_edges = {widest, a.pose.transform_direction(normal), box_edge(pair % 3, normal),
                   box_edge(pair / 3, -axes.transposed_times(normal))};
  return gaps;
}

}  // namespace throng::detail::physics
