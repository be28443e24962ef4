// Generates the manifold of two convex shapes. The normal comes from their closest or deepest points, or for two boxes
// from SAT. If a flat feature faces that way, clipping spreads the contact over it, and if not, it is a single point.
#include "physics/narrow_phase/contact_manifold.hpp"

#include "core/internal/assert.hpp"
#include "physics/narrow_phase/closest_points.hpp"
#include "physics/narrow_phase/sat.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

/// A face is used for a contact if the cosine between the two normals is above this, which is about 2.5°.
constexpr float aligned_face = 0.999F;

/// A face contact holds a body still and an edge contact lets it rock, so another axis wins over a face's only if it is
/// clearly better.
bool beats_face(float separation, float face_separation) {
  return separation > face_separation + 0.05F * std::abs(face_separation) + 1e-3F;
}

/// Returns the direction and the signed distance from a box to a point, in the box's local space.
Plane box_point_separation(Vec3 half_extents, Vec3 point) {
  const Vec3 outside = point - glm::clamp(point, -half_extents, half_extents);
  if (const float distance = length(outside); distance > touching_distance) return {outside / distance, distance};
  const Vec3 heights = absolute(point) - half_extents;
  int axis = heights.y >= heights.x ? 1 : 0;
  if (heights.z > heights[axis]) axis = 2;
  Vec3 normal(0);
  normal[axis] = point[axis] < 0 ? -1 : 1;
  return {normal, heights[axis]};
}

/// Returns the edge of a box along one of its axes that lies furthest in `direction`.
Segment support_edge(const OrientedBox& box, int axis, Vec3 direction) {
  const Vec3 local = box.axes.transposed_times(direction);
  Vec3 corner(std::copysign(box.half_extents.x, local.x), std::copysign(box.half_extents.y, local.y),
              std::copysign(box.half_extents.z, local.z));
  corner[axis] = -box.half_extents[axis];
  return {box.from_local(corner), box.axis(axis) * (2 * box.half_extents[axis])};
}

/// A face of a shape, and the cosine between its normal and a contact's direction. That is -1 for a round shape.
struct AlignedFace {
  std::size_t index = 0;
  float alignment = -1;

  static AlignedFace of(const ConvexProxy& convex, Vec3 direction) {
    if (convex.is_round()) return {};
    const std::size_t face = convex.support_face(direction);
    return {face, dot(convex.normal(face), direction)};
  }
};

/// Returns the feature that faces `direction`. `face` is the result of an earlier search in about that direction.
SupportFeature feature_of(const ConvexProxy& convex, AlignedFace face, Vec3 direction) {
  if (convex.is_round() || convex.core() == Core::cylinder) return {convex, direction};
  return {convex, face.index, direction};
}

/// Whether `direction` meets the side of a capsule or a cylinder squarely, to within a sine of `tolerance`.
bool meets_side(const ConvexProxy& convex, Vec3 direction, float tolerance = 0.05F) {
  return (convex.core() == Core::segment || convex.core() == Core::cylinder) &&
         std::abs(dot(convex.axis(), direction)) < tolerance;
}

/// GJK and EPA only approximate a curved side, and the error in their normal would make a rolling cylinder wander. The
/// enclosing capsule has the same side, and gives the normal exactly.
GjkResult refined_on_sides(const ConvexProxy& a, const ConvexProxy& b, const GjkResult& closest) {
  if (b.core() != Core::cylinder || !meets_side(b, closest.direction)) {
    const bool is_on_a = a.core() == Core::cylinder && meets_side(a, closest.direction);
    return is_on_a ? refined_on_sides(b, a, closest.flipped()).flipped() : closest;
  }
  const bool is_on_both = a.core() == Core::cylinder && meets_side(a, closest.direction);
  const GjkResult axes = is_on_both ? closest_points(a.enclosing_capsule(), b.enclosing_capsule())
                                    : closest_points(a, b.enclosing_capsule());
  if (dot(axes.direction, closest.direction) < 0.99F || !meets_side(b, axes.direction, 2e-4F) ||
      (is_on_both && !meets_side(a, axes.direction, 2e-4F)))
    return closest;
  const float radius_a = is_on_both ? a.frame().half_extents.x : 0;
  const float radius_b = b.frame().half_extents.x;
  return {axes.point_a + axes.direction * radius_a, axes.point_b - axes.direction * radius_b, axes.direction,
          axes.distance - radius_a - radius_b};
}

/// Returns the separation of the core of b from the plane through a's support point, along a unit direction.
float separation_along(const ConvexProxy& a, const ConvexProxy& b, Vec3 direction) {
  return dot(b.support_point(-direction) - a.support_point(direction), direction);
}

}  // namespace

bool Manifold::collide(const ConvexShape& a, const ConvexShape& b, float margin) {
  count_ = 0;
  if (a.kind == ShapeKind::box && b.kind == ShapeKind::box)
    return collide_boxes(OrientedBox::of(a), OrientedBox::of(b), margin);
  if (a.kind == ShapeKind::sphere && b.kind == ShapeKind::box) return collide(b, a, margin) && flip();
  if (a.kind == ShapeKind::box && b.kind == ShapeKind::sphere) {
    const Plane side = box_point_separation(a.half_extents, to_local(a.pose, b.pose.position));
    return side.offset - b.radius <= margin && set_point(a.pose.transform_direction(side.normal), b.pose.position,
                                                         b.radius, side.offset - b.radius, margin);
  }
  const Vec3 offset = b.pose.position - a.pose.position;
  const auto are_within = [&](float radii) { return length_squared(offset) <= square(radii + margin); };
  if (a.kind == ShapeKind::sphere && b.kind == ShapeKind::sphere) {
    return are_within(a.radius + b.radius) && set_point(normalize_or(offset, Vec3(0, 1, 0)), b.pose.position, b.radius,
                                                        length(offset) - a.radius - b.radius, margin);
  }
  return are_within(a.outer_radius() + b.outer_radius()) && collide(ConvexProxy(a), ConvexProxy(b), margin);
}

bool Manifold::collide(const ConvexProxy& a, const ConvexProxy& b, float margin) {
  count_ = 0;
  const float radii = a.radius() + b.radius();
  GjkResult closest = closest_or_deepest_points(a, b, margin + radii);
  if (closest.distance > margin + radii) return false;

  // A shape whose centre is in front of a facet is never pushed out through its back.
  if (a.core() == Core::facet && closest.distance <= touching_distance &&
      dot(closest.direction, a.normal(0)) < -aligned_face && dot(b.centre() - a.centre(), a.normal(0)) >= 0) {
    closest.direction = a.normal(0);
    closest.distance = separation_along(a, b, closest.direction);
  }
  separation = closest.distance - radii;
  if (spread_over_face(a, b, closest, margin)) return true;

  if (a.core() == Core::cylinder || b.core() == Core::cylinder) closest = refined_on_sides(a, b, closest);
  separation = closest.distance - radii;
  if (spread_along_side(a, b, closest.direction, margin)) return true;
  if (b.core() == Core::cylinder && spread_along_side(b, a, -closest.direction, margin)) return flip();
  return set_point(closest.direction, closest.point_b, b.radius(), separation, margin);
}

bool Manifold::clip_to_face(const ConvexProxy& a, std::size_t face, const ConvexProxy& b, float margin) {
  THRONG_ASSERT(face < a.face_count());
  const SupportFeature incident(b, -a.normal(face));
  return clip_to_face(a, face, {incident, b.radius(), margin});
}

bool Manifold::clip_to_face(const ConvexProxy& a, std::size_t face, const IncidentFeature& incident) {
  if (a.core() == Core::cylinder) {
    normal = a.normal(face);
    count_ = clip_to_cap(a, face, incident, points_);
  } else {
    const SupportFeature reference(a, face, Vec3(0));
    normal = reference.normal();
    count_ = clip_to_polygon(reference, incident, points_);
  }
  return count_ != 0;
}

bool Manifold::spread_over_face(const ConvexProxy& a, const ConvexProxy& b, const GjkResult& closest, float margin) {
  const AlignedFace face_a = AlignedFace::of(a, closest.direction);
  const AlignedFace face_b = AlignedFace::of(b, -closest.direction);
  if (std::max(face_a.alignment, face_b.alignment) < aligned_face) return false;

  const auto clip = [&](const ConvexProxy& owner, AlignedFace reference, const ConvexProxy& other, AlignedFace incident,
                        Vec3 direction) {
    const SupportFeature feature = feature_of(other, incident, -owner.normal(reference.index));
    if (!clip_to_face(owner, reference.index, {feature, other.radius(), margin}) || !has_deepest_point(a, b))
      return false;

    // The face's own normal is steadier, but across an edge it may be far from separating the shapes.
    if (reference.alignment < 1 - 1e-5F && beats_face(closest.distance, separation_along(owner, other, normal)))
      normal = direction;
    return true;
  };

  // A small bias toward a keeps the reference face from flipping between two equally good ones.
  if (face_a.alignment >= face_b.alignment - 1e-6F) return clip(a, face_a, b, face_b, closest.direction);
  return clip(b, face_b, a, face_a, -closest.direction) && flip();
}

bool Manifold::spread_along_side(const ConvexProxy& a, const ConvexProxy& b, Vec3 direction, float margin) {
  if (b.core() == Core::point || !meets_side(a, direction)) return false;
  if (b.core() == Core::segment && std::abs(dot(a.axis(), b.axis())) < aligned_face) return false;
  const SupportFeature incident(b, -direction);
  const Vec3 outward = glm::normalize(direction - a.axis() * dot(a.axis(), direction));
  normal = direction;
  count_ = clip_to_side(a, outward, {incident, b.radius(), margin}, points_);
  return count_ >= 2 && has_deepest_point(a, b);
}

bool Manifold::has_deepest_point(const ConvexProxy& a, const ConvexProxy& b) const {
  float deepest = infinity;
  for (const ContactPoint& point : points()) deepest = std::min(deepest, point.gap);
  const float rounding_error = 4e-7F * max_component(absolute(b.centre()));
  return std::abs(deepest - separation) < 1e-3F + a.face_tolerance() + b.face_tolerance() + rounding_error;
}

bool Manifold::collide_boxes(const OrientedBox& a, const OrientedBox& b, float margin) {
  const SatResult sat = sat_boxes(a, b, margin);
  separation = sat.max_separation();
  if (separation > margin) return false;

  const auto clip = [&](const OrientedBox& owner, std::size_t face, const OrientedBox& other) {
    const SupportFeature reference(owner, face);
    const SupportFeature incident(other, other.support_face(-reference.normal()));
    normal = reference.normal();
    count_ = clip_to_polygon(reference, {incident, 0, margin}, points_);
    return count_ != 0;
  };
  if (!beats_face(sat.edges.separation, sat.face_separation())) {
    // The same bias toward a.
    if (sat.face_b.separation <= sat.face_a.separation + 5e-4F && clip(a, sat.face_a.face, b)) return true;
    if (sat.face_b.separation > sat.face_a.separation && clip(b, sat.face_b.face, a)) return flip();
  }
  if (sat.edges.separation <= sat.face_separation()) return false;

  const Vec3 across = glm::normalize(cross(a.axis(sat.edges.axis_a), b.axis(sat.edges.axis_b)));
  const Vec3 direction = dot(across, b.centre - a.centre) < 0 ? -across : across;
  const GjkResult edges =
      closest_to_segment(support_edge(a, sat.edges.axis_a, direction), support_edge(b, sat.edges.axis_b, -direction));

  // Two separated edges may pass each other by, although their lines are close.
  if (separation > 0 && edges.distance > margin) return false;
  return set_point(direction, edges.point_b, 0, separation, margin);
}

bool Manifold::set_point(Vec3 direction, Vec3 on_core, float radius, float point_separation, float margin) {
  normal = direction;
  separation = point_separation;
  points_[0] = {on_core - direction * radius, point_separation};
  count_ = point_separation <= margin ? 1 : 0;
  return count_ != 0;
}

bool Manifold::flip() {
  for (ContactPoint& point : std::span(points_).first(count_)) point.position -= normal * point.gap;
  normal = -normal;
  return true;
}

}  // namespace throng::detail::physics
