// EPA grows a polytope inside the Minkowski difference. It always pushes out the face that is closest to the origin,
// until that face lies on the boundary. See the paper that gjk.cpp cites.
//
// The polytope starts as a triangle with two sides, so it needs no special case for shapes that merely touch, or whose
// difference is flat.
#include "physics/narrow_phase/epa.hpp"

#include "core/internal/assert.hpp"

#include <array>
#include <cstdint>
#include <limits>
#include <optional>

namespace throng::detail::physics {
namespace {

class ExpandingPolytope {
 public:
  struct Face {
    /// The outward unit normal, and the signed distance of the plane from the origin.
    DoubleVec3 normal;
    double offset;

    /// Counter-clockwise as seen from outside.
    std::array<std::uint8_t, 3> vertices;
  };

  /// Starts from a triangle of some area, or from a tetrahedron.
  explicit ExpandingPolytope(std::span<const MinkowskiPoint> simplex) : vertex_count_(simplex.size()) {
    std::ranges::copy(simplex, vertices_.begin());
    add_face(0, 1, 2);
    if (simplex.size() == 3) {
      add_face(0, 2, 1);
      return;
    }
    if (dot(faces_[0].normal, vertices_[3].difference) > faces_[0].offset) {
      std::swap(vertices_[1], vertices_[2]);
      faces_[0].normal = -faces_[0].normal;
      faces_[0].offset = -faces_[0].offset;
    }
    add_face(1, 0, 3);
    add_face(2, 1, 3);
    add_face(0, 2, 3);
  }

  [[nodiscard]] const Face& closest_face() const {
    return faces_[argmax(face_count_, [&](std::size_t i) { return -faces_[i].offset; })];
  }

  /// Replaces the faces that a point sees by a cone from it to their horizon. It returns false, and changes nothing, if
  /// there is no room or rounding has left no horizon. It also replaces the faces that the point is less than
  /// `coplanar_distance` below, because a point in line with an edge would otherwise make a sliver with a wild normal.
  bool expand_to(const MinkowskiPoint& point, double coplanar_distance) {
    if (vertex_count_ == max_vertices) return false;
    std::array<std::uint8_t, max_faces> visible;
    std::size_t visible_count = 0;
    for (std::size_t i = 0; i < face_count_; ++i) {
      visible[visible_count] = static_cast<std::uint8_t>(i);
      visible_count += dot(faces_[i].normal, point.difference) > faces_[i].offset - coplanar_distance ? 1U : 0U;
    }

    // An edge of a visible face is on the horizon unless another visible face has it too, in reverse.
    const auto for_visible_edges = [&](const auto& visit) {
      for (const std::uint8_t face : std::span(visible).first(visible_count)) {
        const auto [first, second, third] = faces_[face].vertices;
        visit(first, second);
        visit(second, third);
        visit(third, first);
      }
    };
    std::array<std::uint64_t, max_vertices> ends_from;
    std::array<std::array<std::uint8_t, 2>, 3 * max_faces> horizon;
    std::size_t horizon_count = 0;
    for_visible_edges([&](std::uint8_t from, std::uint8_t /*to*/) { ends_from[from] = 0; });
    for_visible_edges([&](std::uint8_t from, std::uint8_t to) { ends_from[from] |= std::uint64_t{1} << to; });
    for_visible_edges([&](std::uint8_t from, std::uint8_t to) {
      horizon[horizon_count] = {from, to};
      horizon_count += ~ends_from[to] >> from & 1U;
    });
    if (horizon_count < 3 || face_count_ - visible_count + horizon_count > max_faces) return false;

    while (visible_count != 0) faces_[visible[--visible_count]] = faces_[--face_count_];
    const auto apex = static_cast<std::uint8_t>(vertex_count_++);
    vertices_[apex] = point;
    for (const auto& [from, to] : std::span(horizon).first(horizon_count)) add_face(from, to, apex);
    return true;
  }

  /// Returns the point of a, relative to its centre, that matches the origin's projection onto the closest face. If
  /// several faces share that plane, it uses the one that contains the projection.
  [[nodiscard]] Vec3 deepest_point_of_a(const Face& closest) const {
    DoubleVec3 weights = weights_in(closest);
    const Face* best = &closest;
    const auto least = [](const DoubleVec3& v) { return std::min({v.x, v.y, v.z}); };
    for (std::size_t i = 0; i < face_count_ && least(weights) < 0; ++i) {
      if (dot(faces_[i].normal, closest.normal) < 0.9999) continue;
      if (const DoubleVec3 other = weights_in(faces_[i]); least(other) > least(weights)) {
        weights = other;
        best = &faces_[i];
      }
    }
    const auto on_a = [&](std::size_t corner) { return DoubleVec3(vertices_[best->vertices[corner]].on_a); };
    return on_a(0) * weights.x + on_a(1) * weights.y + on_a(2) * weights.z;
  }

 private:
  static constexpr std::size_t max_vertices = 64;
  static constexpr std::size_t max_faces = 2 * max_vertices - 4;

  void add_face(std::uint8_t first, std::uint8_t second, std::uint8_t third) {
    THRONG_ASSERT(face_count_ < max_faces);
    const DoubleVec3& corner = vertices_[first].difference;
    const DoubleVec3 area = cross(vertices_[second].difference - corner, vertices_[third].difference - corner);
    const double squared = dot(area, area);

    // A face without area is never the closest, and never visible.
    const DoubleVec3 normal = squared > 0 ? area * (1 / std::sqrt(squared)) : DoubleVec3(0, 1, 0);
    faces_[face_count_++] = {
        normal, squared > 0 ? dot(normal, corner) : std::numeric_limits<double>::infinity(), {first, second, third}};
  }

  /// Returns the barycentric weights of the origin's projection onto a face.
  [[nodiscard]] DoubleVec3 weights_in(const Face& face) const {
    const auto area = [&](std::size_t from, std::size_t to) {
      return dot(cross(vertices_[face.vertices[from]].difference, vertices_[face.vertices[to]].difference),
                 face.normal);
    };
    const DoubleVec3 areas(area(1, 2), area(2, 0), area(0, 1));
    const double sum = areas.x + areas.y + areas.z;
    return sum > 0 ? areas * (1 / sum) : DoubleVec3(1, 0, 0);
  }

  std::array<MinkowskiPoint, max_vertices> vertices_;
  std::array<Face, max_faces> faces_;
  std::size_t vertex_count_;
  std::size_t face_count_ = 0;
};

/// Adds support points to a point or a segment until it is a triangle. If the Minkowski difference is itself no more
/// than a segment, this returns a unit vector at right angles to it.
std::optional<Vec3> complete_triangle(const Gjk& gjk, std::array<MinkowskiPoint, 4>& simplex, std::size_t count) {
  for (; count < 3; ++count) {
    const Vec3 along = normalize_or(simplex[count - 1].difference - simplex[0].difference, Vec3(1, 0, 0));
    const Vec3 across = perpendicular(along);
    const Vec3 side = cross(along, across);
    const std::array directions{across, -across, side, -side, along, -along};
    const auto extends_simplex = [&](Vec3 direction) {
      simplex[count] = gjk.support(direction);
      return dot(simplex[count].difference - simplex[0].difference, DoubleVec3(direction)) > 1e-5;
    };
    if (std::ranges::none_of(std::span(directions).first(count == 1 ? 6 : 4), extends_simplex)) return across;
  }
  return std::nullopt;
}

}  // namespace

GjkResult epa_penetration(const Gjk& gjk) {
  const std::size_t count = gjk.simplex().size();
  THRONG_ASSERT(count != 0);
  std::array<MinkowskiPoint, 4> simplex;
  std::ranges::copy(gjk.simplex(), simplex.begin());
  if (const std::optional<Vec3> across = complete_triangle(gjk, simplex, count)) {
    // The origin lies on the segment, where the weights follow from the distances to its ends.
    const double to_first = length(simplex[0].difference);
    const double to_last = length(simplex[count - 1].difference);
    const auto fraction = static_cast<float>(to_first / std::max(to_first + to_last, 1e-30));
    const Vec3 point = gjk.a().centre() + glm::mix(simplex[0].on_a, simplex[count - 1].on_a, fraction);
    return {point, point, *across, 0};
  }

  ExpandingPolytope polytope({simplex.data(), std::max<std::size_t>(count, 3)});

  // Each support point bounds the depth from above. The least bound counts, in case the search has to end early.
  ExpandingPolytope::Face best = polytope.closest_face();
  double least_depth = std::numeric_limits<double>::infinity();
  for (bool is_growing = true; is_growing;) {
    const ExpandingPolytope::Face face = polytope.closest_face();
    const MinkowskiPoint vertex = gjk.support(face.normal);
    const double depth = dot(vertex.difference, face.normal);
    if (depth <= least_depth + 1e-5) {
      best = face;
      least_depth = depth;
    }
    const double growth = depth - face.offset;
    const double rounding_error = 1e-9 * length(vertex.difference);
    is_growing =
        growth > 1e-5 + 1e-3 * std::abs(depth) && polytope.expand_to(vertex, std::min(rounding_error, growth / 2));
  }
  const Vec3 point_a = gjk.a().centre() + polytope.deepest_point_of_a(best);
  return {point_a, point_a + Vec3(best.normal * least_depth), -best.normal, static_cast<float>(-least_depth)};
}

}  // namespace throng::detail::physics
