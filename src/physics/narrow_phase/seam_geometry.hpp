// The tolerances and the small geometric tests that the searches for seams share.
#pragma once

#include "physics/narrow_phase/contact_pair.hpp"

#include <algorithm>

namespace throng::detail::physics {

/// Pieces whose heights differ by less than this, in metres, are flush.
inline constexpr float flush_tolerance = 0.005F;

/// A point within this distance of a face, in metres, is at that face. It allows for a slider that is sunk or tilted.
inline constexpr float near_face = 0.015F;

/// How far a slider may be sunk into its support, in metres, as after a hard landing.
inline constexpr float max_sinking = 0.05F;

/// One surface leads on from another if the cosine of their angle is above this. A steeper one is a wall.
inline constexpr float min_top_cosine = 0.5F;

/// Two faces are parallel if the cosine of their angle is above this. It allows for a slider that is tilted by 2.5°.
inline constexpr float min_parallel_cosine = 0.999F;

/// Whether two unit normals are within a milliradian, which deflects a body at 100 m/s by 10 cm/s.
inline bool are_same_normal(Vec3 one, Vec3 other) { return distance_squared(one, other) < 1e-6F; }

inline bool is_curved(ShapeKind kind) { return is_round(kind) || kind == ShapeKind::cylinder; }

inline bool has_flush_kind(const Proxy& proxy) {
  return !is_round(proxy.shape.kind) || proxy.motion_type == MotionType::fixed ||
         proxy.motion_type == MotionType::kinematic;
}

/// Whether a collider could be one of several flush pieces. A body that rolls or tumbles could not.
inline bool can_be_flush(const ContactPair& pair, const PairSide& side) {
  // A crate of a floor rocks as something slides over it, but far more slowly than that slides.
  const float max_rocking = std::min(2e-4F + 0.05F * pair.travel(), flush_tolerance);
  return (!side.is_movable() || side.body->angular_travel < max_rocking) && has_flush_kind(side.proxy);
}

inline PairSide side_of(const CollisionContext& context, const PairCandidate& candidate) {
  return {context.table[candidate.slot], candidate.body != no_index ? &context.bodies[candidate.body] : nullptr,
          candidate.body};
}

/// Whether a collider's velocity is clearly closer to that of `one` than to that of `other`.
///
/// As a box slides from one crate to the next, its front is for a moment flush with the side of the first. Only their
/// motion tells that the two crates form a surface, and the box and the first crate do not.
inline bool moves_with(const PairSide& side, const PairSide& one, const PairSide& other) {
  constexpr float min_difference = 0.01F;
  const auto velocity_of = [](const PairSide& each) { return each.body != nullptr ? each.body->velocity : Vec3(0); };
  return 2 * length(velocity_of(side) - velocity_of(one)) + min_difference <
         length(velocity_of(side) - velocity_of(other));
}

/// Returns the greatest `dot(direction, point)` of any point of a piece, for a unit direction.
inline float furthest_along(const ConvexShape& piece, Vec3 direction) {
  const Vec3 local = inverse_rotate(piece.pose.rotation, direction) * piece.half_extents;
  float reach = -infinity;
  if (piece.hull != nullptr) {
    for (const Vec3 vertex : piece.hull->vertices) reach = std::max(reach, dot(local, vertex));
  } else if (piece.kind == ShapeKind::cylinder) {
    reach = std::abs(local.y) + std::sqrt(square(local.x) + square(local.z));
  } else {
    reach = std::abs(local.x) + std::abs(local.y) + std::abs(local.z);
  }
  return dot(direction, piece.pose.position) + reach + piece.radius;
}

/// Calls `visit(plane)` for each flat face of a piece that passes within `reach` of `point`.
template <class Visit>
void for_faces_near(const ConvexShape& piece, Vec3 point, float reach, const Visit& visit) {
  const Vec3 local = to_local(piece.pose, point);
  const auto visit_if_near = [&](Vec3 normal, float offset) {
    const float height = dot(normal, local) - offset;
    if (std::abs(height) > reach) return;
    const Vec3 turned = rotate(piece.pose.rotation, normal);
    visit(Plane{turned, dot(turned, point) - height});
  };
  const Vec3 size = piece.half_extents;
  if (piece.hull != nullptr && min_component(size) == max_component(size)) {
    for (const Plane& plane : piece.hull->planes) visit_if_near(plane.normal, plane.offset * size.x);
  } else if (piece.hull != nullptr) {
    for (const Plane& plane : piece.hull->planes) {
      const float stretch = 1 / length(plane.normal / size);
      visit_if_near(plane.normal / size * stretch, plane.offset * stretch);
    }
  } else if (!piece.is_round()) {
    const auto visit_slab = [&](Vec3 axis, float half_extent) {
      visit_if_near(axis, half_extent);
      visit_if_near(-axis, half_extent);
    };
    visit_slab({0, 1, 0}, size.y);
    if (piece.kind != ShapeKind::box) return;
    visit_slab({1, 0, 0}, size.x);
    visit_slab({0, 0, 1}, size.z);
  }
}

/// Returns a point of a contact on the surface of a, or of b.
inline Vec3 point_on(const Contact& contact, const ContactPoint& point, bool is_on_a) {
  return is_on_a ? point.position - contact.normal * point.gap : point.position;
}

/// Returns the mean of a contact's deepest points, on a or on b. The others may lie far from the edge that it is at.
inline Vec3 middle_of(const Contact& contact, bool is_on_a) {
  const float max_gap = least_gap(contact.used_points()) + flush_tolerance;
  Vec3 sum(0);
  float count = 0;
  for (const ContactPoint& point : contact.used_points()) {
    if (point.gap > max_gap) continue;
    sum += point_on(contact, point, is_on_a);
    ++count;
  }
  return sum / count;
}

/// Returns the greatest difference in height, in metres, that a body slides over as if there were none.
inline float max_flush_step(const Proxy& slider) { return std::min(flush_tolerance, slider.min_extent / 4); }

/// Whether a piece touches a plane with a curved part of its surface.
inline bool rolls(const ConvexShape& piece, Vec3 normal) {
  if (piece.kind != ShapeKind::cylinder) return piece.radius > 0;
  return std::abs(dot(piece.pose.transform_direction({0, 1, 0}), normal)) < 0.99F;
}

/// Returns where a point on the surface of a piece moves to, as the plane that touches it there turns from one normal
/// to another. Both point toward the piece. A corner or a flat face stays where it is.
inline Vec3 rolled_point(const ConvexShape& piece, Vec3 point, Vec3 from, Vec3 to) {
  if (piece.kind != ShapeKind::cylinder || !rolls(piece, to)) return point + (from - to) * piece.radius;
  const Vec3 axis = piece.pose.transform_direction({0, 1, 0});
  return piece.pose.position + axis * dot(axis, point - piece.pose.position) -
         glm::normalize(to - axis * dot(axis, to)) * piece.half_extents.x;
}

}  // namespace throng::detail::physics
