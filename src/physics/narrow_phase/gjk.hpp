// The distance between two convex shapes, by the Gilbert-Johnson-Keerthi (GJK) algorithm.
#pragma once

#include "physics/narrow_phase/convex_proxy.hpp"

#include <array>
#include <cstddef>
#include <span>

namespace throng::detail::physics {

using DoubleVec3 = glm::vec<3, double>;

/// Cores that are closer than this, in metres, count as overlapping: rounding hides the direction between them.
inline constexpr float touching_distance = 1e-6F;

/// The closest points of two convex proxies' cores, which leave out their radii.
struct GjkResult {
  Vec3 point_a;
  Vec3 point_b;

  /// The unit direction from a to b, or 0 if the cores overlap.
  Vec3 direction;
  float distance;

  static GjkResult overlapping_at(Vec3 point) { return {point, point, Vec3(0), 0}; }

  /// Returns the result with a and b exchanged.
  [[nodiscard]] GjkResult flipped() const { return {point_b, point_a, -direction, distance}; }
};

/// A point of the Minkowski difference b - a, and the point of a that it came from, relative to the centre of a.
struct MinkowskiPoint {
  DoubleVec3 difference;
  Vec3 on_a;
};

/// The state of GJK for one pair of proxies, which must outlive it. It keeps its simplex when b is moved, so that each
/// step of a shape cast starts from the last.
class Gjk {
 public:
  /// `translation` is added to the position of b.
  Gjk(const ConvexProxy& a, const ConvexProxy& b, Vec3 translation = Vec3(0));

  /// Replaces the translation of b.
  void set_translation(Vec3 translation);

  /// Returns the closest points. It stops at the first axis that separates the cores by more than `max_distance`, and
  /// then returns that axis, the separation along it, and the two points that bound the gap.
  [[nodiscard]] GjkResult solve(float max_distance = infinity);

  /// After `solve` has found an overlap, this simplex encloses or touches the origin.
  [[nodiscard]] std::span<const MinkowskiPoint> simplex() const { return {vertices_.data(), count_}; }

  /// Returns the point of the Minkowski difference that lies furthest along `direction`.
  [[nodiscard]] MinkowskiPoint support(const DoubleVec3& direction) const {
    const Vec3 along(direction);
    const Vec3 on_a = a_.support_offset(-along);
    return {DoubleVec3(b_.support_offset(along)) - DoubleVec3(on_a) + offset_, on_a};
  }

  [[nodiscard]] const ConvexProxy& a() const { return a_; }

 private:
  [[nodiscard]] DoubleVec3 offset_at(Vec3 translation) const {
    return DoubleVec3(b_.centre()) - DoubleVec3(a_.centre()) + DoubleVec3(translation);
  }

  /// Adds a vertex, and drops those that the closest point no longer needs. If that would not bring the simplex closer
  /// to the origin, it changes nothing and returns false.
  bool add_vertex(const MinkowskiPoint& vertex);

  const ConvexProxy& a_;
  const ConvexProxy& b_;

  /// The vector from the centre of a to that of b.
  DoubleVec3 offset_;

  /// The simplex, and the barycentric weights of `nearest_`, which is its closest point to the origin. While it is
  /// empty, `nearest_` is a guess at the direction from a to b.
  std::array<MinkowskiPoint, 4> vertices_;
  std::array<double, 4> weights_;
  std::size_t count_ = 0;
  DoubleVec3 nearest_;
  double squared_distance_;

  /// Whether `vertices_[count_]` holds the support point at which `solve` stopped early.
  bool has_spare_vertex_ = false;
};

/// Returns the closest points of a, and of b after it is moved by `translation`.
[[nodiscard]] inline GjkResult gjk_distance(const ConvexProxy& a, const ConvexProxy& b, Vec3 translation = Vec3(0)) {
  return Gjk(a, b, translation).solve();
}

/// Returns the distance between the two surfaces, with their radii. It is zero or negative if they overlap.
[[nodiscard]] inline float separation_between(const ConvexProxy& a, const ConvexProxy& b) {
  return gjk_distance(a, b).distance - a.radius() - b.radius();
}

}  // namespace throng::detail::physics
