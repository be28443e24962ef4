// Chooses between the closed forms, GJK and EPA.
#include "physics/narrow_phase/closest_points.hpp"

#include "core/internal/assert.hpp"
#include "physics/narrow_phase/epa.hpp"

#include <optional>

namespace throng::detail::physics {
namespace {

std::optional<GjkResult> closed_form_of(const ConvexProxy& a, const ConvexProxy& b) {
  if (has_closed_form(a, b)) return closest_to_core(a, Segment::of(b));
  if (has_closed_form(b, a)) return closest_to_core(b, Segment::of(a)).flipped();
  return std::nullopt;
}

}  // namespace

GjkResult closest_to_core(const ConvexProxy& a, const Segment& b) {
  if (a.is_round()) return closest_to_segment(Segment::of(a), b);
  if (a.core() == Core::facet) return FacetEdges(a.vertices(), a.normal(0)).closest_to(b);

  THRONG_ASSERT(a.core() == Core::box || (a.core() == Core::cylinder && b.is_point()));
  const OrientedBox& frame = a.frame();
  const GjkResult local = a.core() == Core::box ? closest_to_box(frame.half_extents, b.relative_to(frame))
                                                : closest_to_cylinder(frame.half_extents, frame.to_local(b.start));
  return {frame.from_local(local.point_a), frame.from_local(local.point_b), frame.axes * local.direction,
          local.distance};
}

GjkResult closest_points(const ConvexProxy& a, const ConvexProxy& b, float max_distance) {
  if (const std::optional<GjkResult> closest = closed_form_of(a, b)) return *closest;
  return Gjk(a, b).solve(max_distance);
}

GjkResult closest_or_deepest_points(const ConvexProxy& a, const ConvexProxy& b, float max_distance) {
  // A closed form's direction is only as good as the distance is large against the rounding of floats.
  constexpr float min_closed_form_distance = 2e-4F;
  if (const std::optional<GjkResult> closest = closed_form_of(a, b);
      closest && closest->distance > min_closed_form_distance)
    return *closest;
  Gjk gjk(a, b);
  const GjkResult closest = gjk.solve(max_distance);
  return closest.direction != Vec3(0) ? closest : epa_penetration(gjk);
}

bool overlaps(const ConvexProxy& a, const ConvexProxy& b) {
  const float radii = a.radius() + b.radius();
  return closest_points(a, b, radii + touching_distance).distance <= radii;
}

bool overlaps(const ConvexShape& a, const ConvexProxy& b) {
  if (a.kind != ShapeKind::box || !b.is_round()) return overlaps(ConvexProxy(a), b);
  return closest_to_box(a.half_extents, Segment::of(b).relative_to(OrientedBox::of(a))).distance <= b.radius();
}

bool overlaps(const Facet& a, const ConvexProxy& b) {
  if (b.is_round()) return FacetEdges(a.polygon(), a.normal).closest_to(Segment::of(b)).distance <= b.radius();
  const Vec3 towards_b = a.signed_distance(b.centre()) < 0 ? -a.normal : a.normal;
  return dot(b.support_point(-towards_b) - a.vertices[0], towards_b) <= touching_distance &&
         overlaps(ConvexProxy(a), b);
}

}  // namespace throng::detail::physics
