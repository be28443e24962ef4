// Two paths are swept in the local space of the obstacle. Rotation bends the path there, so it is cut into segments
// that are nearly straight, and each is one shape cast.
#include "physics/continuous/path.hpp"

#include "physics/narrow_phase/segment_distance.hpp"
#include "physics/query/shape_queries.hpp"

#include <cmath>

namespace throng::detail::physics {
namespace {

constexpr float max_segments = 32;

/// Up to this angular travel, in metres, a path's bounds are simply widened by it.
constexpr float max_widening = 0.05F;

/// The radius of a sphere about the centre of mass that holds the collider. It is at least `huge` for a surface.
float radius_of(const Proxy& proxy) { return proxy.max_extent + length(proxy.local_centre_of_mass); }

/// Returns where a collider's centre of mass is at a pose.
[[gnu::always_inline]] inline Vec3 centre_of(const Proxy& proxy, const RigidTransform& pose) {
  if (proxy.local_centre_of_mass == Vec3(0)) return pose.position;
  return pose.position + rotate(pose.rotation, proxy.local_centre_of_mass);
}

/// Returns how far the turning of a collider moves those of its points that another can reach.
float turning_travel(const Path& path, const Path& other) {
  if (path.angle() == 0) return 0;
  const float furthest =
      std::max(length(other.centre_at(0) - path.centre_at(0)), length(other.centre_at(1) - path.centre_at(1)));
  return path.angle() * std::min(radius_of(path.proxy()), furthest + radius_of(other.proxy()));
}

/// Returns the part of the step in which the bounding spheres of two colliders overlap.
TimeInterval interval_of_nearness(const Path& obstacle, const Path& moving) {
  if (obstacle.proxy().shape.is_surface()) return {0, 1};
  const Vec3 offset = moving.centre_at(0) - obstacle.centre_at(0);
  const Vec3 translation = moving.translation() - obstacle.translation();
  const float squared = std::max(length_squared(translation), 1e-12F);
  const float nearest = -dot(offset, translation) / squared;
  const float reach = radius_of(obstacle.proxy()) + radius_of(moving.proxy());
  const float half_chord_squared = square(reach) - length_squared(offset + translation * nearest);
  if (half_chord_squared < 0) return {1, 0};
  const float half_duration = std::sqrt(half_chord_squared / squared);
  return {std::max(nearest - half_duration, 0.0F), std::min(nearest + half_duration, 1.0F)};
}

bool is_sphere_or_capsule(const Proxy& proxy) {
  return proxy.shape.kind == ShapeKind::sphere || proxy.shape.kind == ShapeKind::capsule;
}

/// Whether the direction between the closest points of two spheres or capsules separates the obstacle from the core of
/// the other all along their paths. That spares most limbs and links their casts.
bool stay_apart(const Path& obstacle, const Path& moving) {
  const auto piece_of = [](const Path& path) {
    return ConvexShape::of(path.proxy().shape.kind, path.proxy().shape.size, nullptr, {});
  };
  const ConvexShape a = piece_of(obstacle);
  const ConvexShape b = piece_of(moving);
  const Vec3 half_a = rotate(obstacle.start_rotation(), a.half_extents);
  const Vec3 half_b = rotate(moving.start_rotation(), b.half_extents);
  const Vec3 offset = moving.centre_at(0) - obstacle.centre_at(0);
  const GjkResult closest = closest_to_segment({-half_a, 2.0F * half_a}, {offset - half_b, 2.0F * half_b});
  if (closest.distance == 0) return false;

  const auto gap = [&](Vec3 between_centres, Vec3 along_a, Vec3 along_b) {
    return dot(between_centres, closest.direction) - std::abs(dot(along_a, closest.direction)) -
           std::abs(dot(along_b, closest.direction));
  };
  const float at_end =
      gap(offset + (moving.translation() - obstacle.translation()), rotate(obstacle.end_rotation(), a.half_extents),
          rotate(moving.end_rotation(), b.half_extents));

  // The end of a segment moves on an arc, which leaves its chord by at most the sagitta.
  const float sagittas = (a.half_extents.y * square(obstacle.angle()) + b.half_extents.y * square(moving.angle())) / 8;
  return std::min(gap(offset, half_a, half_b), at_end) - sagittas > a.radius + b.radius - core_margin(b);
}

/// Returns the number of segments in which a part of the step has errors well below the moving collider's thickness.
int segment_count(const Path& obstacle, const Path& moving, float duration) {
  const float tolerance = std::min(moving.proxy().min_extent, 0.08F);
  const float travel = length(moving.translation() - obstacle.translation()) + turning_travel(obstacle, moving);
  const float for_bending = std::sqrt(travel * obstacle.angle() / tolerance);
  const float for_turning =
      moving.angle() == 0 ? 0 : (moving.angle() + obstacle.angle()) * radius_of(moving.proxy()) / (2 * tolerance);
  return 1 + static_cast<int>(std::min(std::max(for_bending, for_turning) * duration, max_segments - 1));
}

/// Returns the time at which the pieces of `from` first touch the obstacle on their way to `to`, from 0 to 1. It is
/// negative if they touched before their cores did, earlier than this segment.
std::optional<CastHit> cast_segment(const TransformedShape& obstacle, const TransformedShape& from,
                                    const TransformedShape& to, bool ignores_overlaps, Scratch& scratch) {
  std::optional<CastHit> first;
  float limit = 1;
  const auto cast = [&](const ConvexShape& shape, Vec3 translation) {
    const std::optional<CastHit> hit = cast_shape(obstacle, {shape, translation, ignores_overlaps}, limit, scratch);
    if (!hit) return false;
    first = hit;
    limit = hit->time;
    return true;
  };
  for (std::uint32_t index = 0; index < from.piece_count(); ++index) {
    ConvexShape piece = from.piece(index);
    const RigidTransform end = to.piece(index).pose;
    const Vec3 translation = end.position - piece.pose.position;
    piece.pose.rotation = slerp(piece.pose.rotation, end.rotation, 0.5F);
    if (cast(piece.shrunk(core_margin(piece)), translation))
      first->time -= time_within_margin(piece, translation, first->normal);
    if (ignores_overlaps) cast(ConvexShape::sphere(piece.pose.position, piece.inner_radius() / 4), translation);
  }
  return first;
}

}  // namespace

Path::Path(const Proxy& proxy)
    : proxy_(&proxy),
      start_centre_(centre_of(proxy, proxy.shape.pose)),
      start_rotation_(proxy.shape.pose.rotation),
      end_rotation_(proxy.shape.pose.rotation) {}

Path::Path(const Proxy& proxy, const SolverBody& body, const RigidTransform& end)
    : proxy_(&proxy),
      start_centre_(body.centre),
      translation_(centre_of(proxy, end) - body.centre),
      start_rotation_(body.rotation),
      end_rotation_(end.rotation) {
  if (proxy.shape.kind == ShapeKind::sphere) {
    start_rotation_ = end_rotation_;
  } else if (start_rotation_ != end_rotation_) {
    // This is a bound on twice the arcsine, which is exact at 0 and just above pi at 1.
    const float sine = length(vector_part(end_rotation_ * conjugate(start_rotation_)));
    angle_ = sine * (2 + 1.15F * square(sine));
    angular_travel_ = angle_ * radius_of(proxy);
  }
}

Path Path::predicted(const Proxy& proxy, const SolverBody& body, float duration) {
  const Quat rotation = normalized(from_rotation_vector(body.angular_velocity * duration) * body.rotation);
  return {
      proxy, body, {body.centre + body.velocity * duration - rotate(rotation, proxy.local_centre_of_mass), rotation}};
}

RigidTransform Path::pose_at(float time) const {
  const Quat rotation = angle_ == 0 || time == 1 ? end_rotation_ : slerp(start_rotation_, end_rotation_, time);
  return {centre_at(time) - rotate(rotation, proxy_->local_centre_of_mass), rotation};
}

float Path::excess_travel(Vec3 frame_translation) const {
  // The factor covers rounding.
  return length(translation_ - frame_translation) + angular_travel_ - 0.99F * safe_travel(*proxy_);
}

Box Path::bounds(Vec3 frame_translation) const {
  const Quat& proxy_rotation = proxy_->shape.pose.rotation;
  if (angular_travel_ <= max_widening && (start_rotation_ == proxy_rotation || end_rotation_ == proxy_rotation ||
                                          proxy_->shape.kind == ShapeKind::sphere)) {
    const Vec3 to_start = start_centre_ - centre_of(*proxy_, proxy_->shape.pose);
    const Box at_start{proxy_->bounds.min + to_start, proxy_->bounds.max + to_start};
    return swept(at_start.expanded(angular_travel_), translation_ - frame_translation);
  }
  const auto bounds_about_centre = [&](const Quat& rotation) {
    TransformedShape shape = proxy_->shape;
    shape.pose = {start_centre_ - rotate(rotation, proxy_->local_centre_of_mass), rotation};
    return shape.bounds();
  };
  const Box both = merged(bounds_about_centre(start_rotation_), bounds_about_centre(end_rotation_));

  // A point moves on an arc, which leaves its chord by at most the sagitta.
  const float radius = length(glm::max(both.max - start_centre_, start_centre_ - both.min));
  return swept(both.expanded(std::min(radius, radius_of(*proxy_)) * square(angle_) / 8),
               translation_ - frame_translation);
}

bool may_tunnel(const Path& one, const Path& other) {
  const float travel = length(one.translation() - other.translation());
  const float safe = safe_travel(one.proxy()) + safe_travel(other.proxy());
  return travel + (one.angular_travel() + other.angular_travel()) > safe &&
         travel + (turning_travel(one, other) + turning_travel(other, one)) > safe;
}

std::optional<Impact> find_impact(const Path& obstacle, const Path& moving, bool ignores_overlaps, Scratch& scratch) {
  const TimeInterval near = interval_of_nearness(obstacle, moving);
  if (moving.proxy().shape.is_surface() || near.first >= near.last) return std::nullopt;
  if (is_sphere_or_capsule(obstacle.proxy()) && is_sphere_or_capsule(moving.proxy()) && stay_apart(obstacle, moving))
    return std::nullopt;
  const auto shape_at = [&](float time) {
    TransformedShape shape = moving.proxy().shape;
    shape.pose = to_local(obstacle.pose_at(time), moving.pose_at(time));
    return shape;
  };
  const TransformedShape local = obstacle.proxy().shape.at_origin();
  const int count = segment_count(obstacle, moving, near.last - near.first);
  const float segment = (near.last - near.first) / static_cast<float>(count);
  TransformedShape from = shape_at(near.first);
  for (int index = 0; index < count; ++index) {
    const float start = near.first + segment * static_cast<float>(index);
    const TransformedShape to = shape_at(start + segment);
    if (const std::optional<CastHit> hit = cast_segment(local, from, to, ignores_overlaps, scratch)) {
      const float time = std::max(start + segment * hit->time, 0.0F);
      const RigidTransform pose = obstacle.pose_at(time);
      return Impact{time, pose.transform_point(hit->point), pose.transform_direction(hit->normal)};
    }
    from = to;
  }
  return std::nullopt;
}

}  // namespace throng::detail::physics
