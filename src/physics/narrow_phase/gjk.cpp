// GJK: a simplex of points of the Minkowski difference b - a converges on the point that is closest to the origin. See
// Gino van den Bergen, "Proximity Queries and Penetration Depth Computation on 3D Game Objects" (2001).
//
// Support points are found in float lanes. The simplex is solved in doubles, which avoids the special cases that thin
// simplices need in floats.
#include "physics/narrow_phase/gjk.hpp"

#include "core/internal/assert.hpp"

#include <array>
#include <utility>

namespace throng::detail::physics {
namespace {

/// The closest point of a simplex to the origin, with the barycentric weights of all but its newest vertex.
struct SimplexPoint {
  DoubleVec3 position;
  std::array<double, 3> weights{};
};

/// A simplex with `EdgeCount` edges from its newest vertex, the apex. The closest point to the origin is known to have
/// some weight on the apex, so only the Voronoi regions of the features that meet there are tested.
template <std::size_t EdgeCount>
class SimplexCorner {
 public:
  SimplexCorner(const DoubleVec3& apex, std::span<const MinkowskiPoint> others) : apex_(apex) {
    for (std::size_t i = 0; i < EdgeCount; ++i) {
      edges_[i] = others[i].difference - apex;
      along_[i] = -dot(apex, edges_[i]);
      for (std::size_t j = 0; j <= i; ++j) gram_[i][j] = gram_[j][i] = dot(edges_[i], edges_[j]);
    }
  }

  [[nodiscard]] SimplexPoint closest_point() const {
    if constexpr (EdgeCount == 1) {
      return on_edge(0);
    } else if constexpr (EdgeCount == 2) {
      if (face_weight(0, 1) <= 0 && along_[1] > 0) return on_edge(1);
      return face_weight(0, 1) > 0 && face_weight(1, 0) > 0 ? on_face(0, 1, cross(edges_[0], edges_[1])) : on_edge(0);
    } else {
      return on_tetrahedron();
    }
  }

 private:
  /// Returns a positive multiple of the weight on edge i of the origin's projection onto the face of edges i and j.
  [[nodiscard]] double face_weight(std::size_t i, std::size_t j) const {
    return gram_[j][j] * along_[i] - gram_[i][j] * along_[j];
  }

  [[nodiscard]] SimplexPoint on_edge(std::size_t i) const {
    SimplexPoint point{apex_};
    if (along_[i] <= 0) return point;
    point.weights[i] = along_[i] / gram_[i][i];
    point.position += edges_[i] * point.weights[i];
    return point;
  }

  [[nodiscard]] SimplexPoint on_face(std::size_t i, std::size_t j, const DoubleVec3& normal) const {
    const double inverse = 1 / dot(normal, normal);
    SimplexPoint point{normal * (dot(apex_, normal) * inverse)};
    point.weights[i] = face_weight(i, j) * inverse;
    point.weights[j] = face_weight(j, i) * inverse;
    return point;
  }

  [[nodiscard]] SimplexPoint on_tetrahedron() const {
    // Normal k is that of the face which lacks edge k. The origin is beyond that face if its share is negative.
    const std::array normals{cross(edges_[1], edges_[2]), cross(edges_[2], edges_[0]), cross(edges_[0], edges_[1])};
    const double volume = dot(edges_[0], normals[0]);
    const DoubleVec3 shares =
        DoubleVec3(dot(apex_, normals[0]), dot(apex_, normals[1]), dot(apex_, normals[2])) * -volume;
    if (std::min({shares.x, shares.y, shares.z}) > 0) {
      const DoubleVec3 weights = shares / (volume * volume);
      return {DoubleVec3(0), {weights.x, weights.y, weights.z}};
    }
    for (std::size_t k = 0; k < 3; ++k) {
      const std::size_t i = (k + 1) % 3;
      const std::size_t j = (k + 2) % 3;
      if (std::min(face_weight(i, j), face_weight(j, i)) > 0 && shares[static_cast<int>(k)] <= 0)
        return on_face(i, j, normals[k]);
    }
    const auto gain = [&](std::size_t i) { return along_[i] > 0 ? along_[i] * along_[i] / gram_[i][i] : 0; };
    return on_edge(argmax(3, gain));
  }

  DoubleVec3 apex_;
  std::array<DoubleVec3, EdgeCount> edges_;

  /// The dot product of each edge with the vector from the apex to the origin, and with each edge.
  std::array<double, EdgeCount> along_;
  std::array<std::array<double, EdgeCount>, EdgeCount> gram_;
};

SimplexPoint closest_point_of_simplex(const DoubleVec3& apex, std::span<const MinkowskiPoint> others) {
  switch (others.size()) {
    case 0: return {apex};
    case 1: return SimplexCorner<1>(apex, others).closest_point();
    case 2: return SimplexCorner<2>(apex, others).closest_point();
    default: return SimplexCorner<3>(apex, others).closest_point();
  }
}

}  // namespace

Gjk::Gjk(const ConvexProxy& a, const ConvexProxy& b, Vec3 translation)
    : a_(a), b_(b), offset_(offset_at(translation)), nearest_(offset_) {
  // The centre of a floor or a wall says little about where its nearest part is.
  if (a.core() == Core::box) {
    const OrientedBox& box = a.frame();
    const Vec3 local = box.axes.transposed_times(Vec3(offset_));
    const Vec3 outside = local - glm::clamp(local, -box.half_extents, box.half_extents);
    if (outside != Vec3(0)) nearest_ = box.axes * outside;
  }
  if (dot(nearest_, nearest_) < 1e-10) nearest_ = {0, 1, 0};
  squared_distance_ = dot(nearest_, nearest_);
}

void Gjk::set_translation(Vec3 translation) {
  const DoubleVec3 move = offset_at(translation) - offset_;
  offset_ = offset_at(translation);
  const std::array old = vertices_;
  const std::size_t old_count = std::exchange(count_, 0) + (std::exchange(has_spare_vertex_, false) ? 1 : 0);
  for (std::size_t i = old_count; i-- > 0;) {
    const MinkowskiPoint moved{old[i].difference + move, old[i].on_a};
    if (count_ == 0 || dot(moved.difference, nearest_) < squared_distance_) add_vertex(moved);
  }
}

bool Gjk::add_vertex(const MinkowskiPoint& vertex) {
  THRONG_ASSERT(count_ < vertices_.size());
  const SimplexPoint closest = closest_point_of_simplex(vertex.difference, simplex());
  const double squared = dot(closest.position, closest.position);
  if (count_ != 0 && !(squared < squared_distance_)) return false;
  nearest_ = closest.position;
  squared_distance_ = squared;

  std::size_t kept = 0;
  for (std::size_t i = 0; i < count_; ++i) {
    vertices_[kept] = vertices_[i];
    weights_[kept] = closest.weights[i];
    kept += closest.weights[i] > 0 ? 1U : 0U;
  }
  vertices_[kept] = vertex;
  weights_[kept] = 1 - closest.weights[0] - closest.weights[1] - closest.weights[2];
  count_ = kept + 1;
  return true;
}

[[gnu::flatten]] GjkResult Gjk::solve(float max_distance) {
  constexpr double tolerance = 1e-7;
  constexpr int max_iterations = 48;
  const double max_squared = static_cast<double>(max_distance) * std::abs(max_distance);
  has_spare_vertex_ = false;
  for (int iteration = 0; iteration < max_iterations && squared_distance_ > square(touching_distance); ++iteration) {
    // The simplex bounds the distance from above, and the plane through the support point bounds it from below. To save
    // a square root, both bounds are multiplied by the upper one.
    const MinkowskiPoint vertex = support(-nearest_);
    const double lower_bound = dot(vertex.difference, nearest_);
    if (lower_bound * std::abs(lower_bound) > max_squared * squared_distance_ * (1 + 1e-6)) {
      vertices_[count_] = vertex;
      has_spare_vertex_ = true;
      const double inverse = 1 / std::sqrt(squared_distance_);
      const Vec3 point_a = a_.centre() + vertex.on_a;
      return {point_a, point_a + Vec3(vertex.difference), nearest_ * inverse,
              static_cast<float>(lower_bound * inverse)};
    }
    const double error = squared_distance_ - lower_bound;
    if (count_ != 0 && error * std::abs(error) <= tolerance * tolerance * squared_distance_) break;
    if (add_vertex(vertex)) continue;

    // Rounding has stopped the search. Large shapes that are this close, with no separating plane, are touching.
    if (lower_bound <= 0 && squared_distance_ < 1e-6) squared_distance_ = 0;
    break;
  }

  DoubleVec3 point_a(a_.centre());
  for (std::size_t i = 0; i < count_; ++i) point_a += DoubleVec3(vertices_[i].on_a) * weights_[i];
  if (squared_distance_ <= square(touching_distance)) return GjkResult::overlapping_at(point_a);
  const double distance = std::sqrt(squared_distance_);
  return {point_a, point_a + nearest_, nearest_ * (1 / distance), static_cast<float>(distance)};
}

}  // namespace throng::detail::physics
