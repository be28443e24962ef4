// Distance, overlap and penetration queries for any two convex shapes. Each picks a closed form if there is one, and
// GJK if not.
#pragma once

#include "physics/narrow_phase/convex_proxy.hpp"
#include "physics/narrow_phase/gjk.hpp"
#include "physics/narrow_phase/segment_distance.hpp"

namespace throng::detail::physics {

/// Whether `closest_to_core` can take the core of b as its segment.
[[nodiscard]] inline bool has_closed_form(const ConvexProxy& a, const ConvexProxy& b) {
  return b.is_round() && (a.core() <= Core::box || (a.core() == Core::cylinder && b.core() == Core::point));
}

/// Returns the closest points of the core of a and a segment.
[[nodiscard]] GjkResult closest_to_core(const ConvexProxy& a, const Segment& b);

/// Returns the closest points of the two cores. If those are more than `max_distance` apart, the result may instead be
/// any direction that separates them by more than that, with the separation along it.
[[nodiscard]] GjkResult closest_points(const ConvexProxy& a, const ConvexProxy& b, float max_distance = infinity);

/// Does the same, but for cores that overlap it returns their deepest points, the direction of least penetration and a
/// negative distance.
[[nodiscard]] GjkResult closest_or_deepest_points(const ConvexProxy& a, const ConvexProxy& b, float max_distance);

/// Whether two shapes touch or overlap, with their radii.
[[nodiscard]] bool overlaps(const ConvexProxy& a, const ConvexProxy& b);
[[nodiscard]] bool overlaps(const ConvexShape& a, const ConvexProxy& b);
[[nodiscard]] bool overlaps(const Facet& a, const ConvexProxy& b);

}  // namespace throng::detail::physics
