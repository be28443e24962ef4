// Probes the ground around an edge with short casts.
#include "physics/character/footing.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

/// Probes keep this far, in metres, from the surface that they start on.
constexpr float probe_clearance = skin_width / 2;

/// Returns the horizontal unit direction into a surface, or 0 if it is level.
Vec3 inward_of(const ProxyHit& hit) { return normalize_or(-horizontal(hit.normal), Vec3(0)); }

/// A crate or another character that stands on the stairs does not make them steeper.
bool is_part_of_flight(const Proxy& other, const Proxy& tread) {
  return &other == &tread || other.motion_type == MotionType::fixed || other.motion_type == MotionType::kinematic;
}

}  // namespace

Footing::Footing(const Character& character, Obstacles& obstacles)
    : Footing(trig::sin_cos(character.max_slope), character.step_height, obstacles) {}

Footing::Footing(trig::SinCos max_slope, float step_height, Obstacles& obstacles)
    : obstacles_(obstacles),
      sine_(max_slope.sin),
      cosine_(std::max(max_slope.cos, 0.0F)),
      ball_radius_(obstacles.character().min_extent / 2),
      min_tread_(std::max(ball_radius_, 0.1F)),
      step_rise_(std::max(step_height, min_tread_)),
      step_run_(step_rise_ * cosine_ / std::max(sine_, cosine_ / 4)) {}

std::optional<Vec3> Footing::ground_normal_at(const ProxyHit& hit) const {
  // On a narrow tread, the next riser holds the capsule so far out that its contact normal is never this upright.
  constexpr float upright = 0.9F;
  if (hit.normal.y <= 0.05F) return std::nullopt;
  if (is_walkable(hit.normal) && hit.normal.y >= upright) return hit.normal;

  const Edge edge{*hit.proxy, hit.point, inward_of(hit)};
  const Vec3 above = edge.point + edge.inward * skin_width + world_up * (3 * skin_width);
  const std::optional<CastHit> top = cast_ray(obstacles_.shape_of(edge.proxy), {above, -world_up}, 6 * skin_width);
  const bool has_tread = top && !top->is_inside && is_walkable(top->normal);
  if (!has_tread && !is_walkable(hit.normal)) return std::nullopt;
  const bool is_edge = has_tread && top->normal.y > hit.normal.y + 0.05F;
  if (is_edge && has_riser_within(edge, min_tread_) && (is_steep_after(edge) || is_steep_before(edge)))
    return std::nullopt;
  return is_walkable(hit.normal) ? hit.normal : top->normal;
}

bool Footing::allows_step(const ProxyHit& ground, const ProxyHit& wall) const {
  // A long stride can end past the edge, which is then above the wall.
  const Edge edge = dot(ground.normal, inward_of(wall)) < -0.1F
                        ? Edge{*ground.proxy, ground.point, inward_of(ground)}
                        : Edge{*ground.proxy, {wall.point.x, ground.point.y, wall.point.z}, inward_of(wall)};
  return !is_steep_before(edge) || !has_riser_within(edge, step_run_);
}

// The ball starts between the level of the tread and the maximum slope, and rolls up that slope.
bool Footing::has_riser_within(const Edge& edge, float distance) const {
  const Vec3 start = world_up * (ball_radius_ + probe_clearance) - edge.inward * (ball_radius_ * sine_ / (1 + cosine_));
  const Vec3 move = (edge.inward * cosine_ + world_up * sine_) * (distance / std::max(cosine_, 0.25F));
  return ball_hits_flight(edge, {start, move}, distance);
}

// The ball flies level, so high that it would touch the maximum slope at the height of a step.
bool Footing::is_steep_after(const Edge& edge) const {
  const Vec3 start = world_up * (step_rise_ + ball_radius_ * cosine_) - edge.inward * (ball_radius_ * sine_);
  return ball_hits_flight(edge, {start, edge.inward * step_run_}, infinity);
}

bool Footing::is_steep_before(const Edge& edge) const {
  const Ray ray{edge.point - edge.inward * step_run_ + world_up * probe_clearance,
                -world_up * (step_rise_ + skin_width)};
  const Box path = swept({ray.origin, ray.origin}, ray.direction);
  return std::ranges::none_of(obstacles_.near(path), [&](const Proxy* other) {
    return is_part_of_flight(*other, edge.proxy) && obstacles_.may_overlap(*other, path) &&
           cast_ray(obstacles_.shape_of(*other), ray, 1);
  });
}

bool Footing::ball_hits_flight(const Edge& edge, const Ray& path, float distance) const {
  const ShapeCast cast{ConvexShape::sphere(edge.point + path.origin, ball_radius_), path.direction};
  const Box bounds = swept(cast.piece.bounds(), cast.direction);
  return std::ranges::any_of(obstacles_.near(bounds), [&](const Proxy* other) {
    if (!is_part_of_flight(*other, edge.proxy) || !obstacles_.may_overlap(*other, bounds)) return false;
    const std::optional<CastHit> hit = cast_shape(obstacles_.shape_of(*other), cast, 1, obstacles_.scratch());
    return hit && (hit->is_inside || dot(hit->point - edge.point, edge.inward) < distance);
  });
}

}  // namespace throng::detail::physics
