// Contact manifolds between two convex shapes.
#pragma once

#include "physics/narrow_phase/clipping.hpp"
#include "physics/narrow_phase/convex_proxy.hpp"
#include "physics/narrow_phase/gjk.hpp"

#include <array>
#include <cstddef>
#include <span>

namespace throng::detail::physics {

/// The contact manifold of two convex shapes, a and b: one normal, and the points where they are within a margin.
class Manifold {
 public:
  /// The unit normal, from a to b.
  Vec3 normal{0};

  /// The separation of the two shapes, in metres. That of a single point may be larger.
  float separation = infinity;

  [[nodiscard]] std::span<const ContactPoint> points() const { return {points_.data(), count_}; }

  // Each of these replaces the manifold, and returns whether it has any points. `margin` is in metres.

  bool collide(const ConvexShape& a, const ConvexShape& b, float margin);
  bool collide(const ConvexProxy& a, const ConvexProxy& b, float margin);

  /// Uses a face of a as the reference face, and clips the incident feature of b to its side planes.
  bool clip_to_face(const ConvexProxy& a, std::size_t face, const ConvexProxy& b, float margin);

 private:
  bool collide_boxes(const OrientedBox& a, const OrientedBox& b, float margin);
  bool clip_to_face(const ConvexProxy& a, std::size_t face, const IncidentFeature& incident);

  // These two look for several points that agree with `separation`: on a face of either shape that is square to the
  // contact's direction, or along the side of a, if that is a capsule or a cylinder on which b lies lengthwise.
  bool spread_over_face(const ConvexProxy& a, const ConvexProxy& b, const GjkResult& closest, float margin);
  bool spread_along_side(const ConvexProxy& a, const ConvexProxy& b, Vec3 direction, float margin);
  [[nodiscard]] bool has_deepest_point(const ConvexProxy& a, const ConvexProxy& b) const;

  /// Makes a manifold of one point. `on_core` lies on the core of b, `radius` below its surface.
  bool set_point(Vec3 direction, Vec3 on_core, float radius, float point_separation, float margin);

  /// Exchanges the roles of a and b. It returns true, so that it can end a chain of conditions.
  bool flip();

  ContactPoints points_;
  std::size_t count_ = 0;
};

inline constexpr std::size_t max_manifold_points = 4;

/// The at most four points of a manifold that the solver gets: the deepest, and those that span the most area with it.
struct ReducedManifold {
  Vec3 normal{0};
  std::size_t count = 0;
  std::array<ContactPoint, max_manifold_points> points{};

  /// Reduces a list of at least one point. The deepest, to within a small tolerance, comes first.
  [[nodiscard]] static ReducedManifold of(Vec3 normal, std::span<const ContactPoint> points);
};

}  // namespace throng::detail::physics
