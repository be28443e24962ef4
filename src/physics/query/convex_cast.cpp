// Shape casts use conservative advancement: each iteration moves the shape up to a plane that separates it from the
// obstacle, which can never be past the time of impact. With the closed forms for spheres and capsules this is Newton's
// method on the distance, and needs one step for a face and a few for an edge. Other shapes take their planes from GJK,
// which keeps its simplex from step to step.
#include "physics/query/convex_cast.hpp"

#include "physics/narrow_phase/closest_points.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

/// Shapes that are closer than this, in metres, have met. A cast aims to stop at half of it.
constexpr float cast_tolerance = 1e-4F;

/// One shape cast, whatever finds its closest points.
struct ConservativeAdvancement {
  float obstacle_radius;
  float moving_radius;
  Vec3 direction;
  float duration;

  /// Whether the motion closes a gap along the obstacle's normal by more than rounding error.
  [[nodiscard]] bool approaches(Vec3 normal) const {
    const float speed = -dot(direction, normal);
    return speed > 0 && square(speed) > 1e-12F * length_squared(direction);
  }

  /// Returns the time that it takes to close a gap.
  [[nodiscard]] float time_to_close(float separation, Vec3 normal) const {
    return (separation - cast_tolerance / 2) / -dot(direction, normal);
  }

  [[nodiscard]] bool is_in_time(float time) const { return time <= std::min(duration, huge); }

  /// `closest_at(translation)` returns the closest points of the cores, or a direction that separates the shapes by
  /// more than the tolerance. The shapes are known to be apart before the time of `hit`.
  template <class ClosestAt>
  [[nodiscard]] std::optional<CastHit> run(const ClosestAt& closest_at, CastHit hit = {0, Vec3(0), Vec3(0)}) const {
    constexpr int max_iterations = 128;
    for (int iteration = 0; iteration < max_iterations; ++iteration) {
      const GjkResult closest = closest_at(direction * hit.time);
      const float separation = closest.distance - (obstacle_radius + moving_radius);
      const bool is_at_start = hit.time == 0;
      if (is_at_start && (closest.distance == 0 || separation < -cast_tolerance))
        return CastHit::inside(closest.point_a, direction);
      if (closest.distance > 0) hit.normal = closest.direction;
      hit.point = closest.point_a + hit.normal * obstacle_radius;

      if ((is_at_start || separation > cast_tolerance) && !approaches(hit.normal)) return std::nullopt;
      if (separation <= cast_tolerance) break;
      const float next = hit.time + time_to_close(separation, hit.normal);
      if (!is_in_time(next)) return std::nullopt;
      if (next == hit.time) break;
      hit.time = next;
    }
    return hit;
  }

  [[nodiscard]] std::optional<CastHit> run_gjk(const ConvexProxy& obstacle, const ConvexProxy& moving,
                                               const CastHit& start = {0, Vec3(0), Vec3(0)}) const {
    Gjk gjk(obstacle, moving, direction * start.time);
    const auto closest_at = [&](Vec3 translation) {
      gjk.set_translation(translation);
      const GjkResult bound = gjk.solve(obstacle_radius + moving_radius + 2 * cast_tolerance);

      // Far along the cast, floats are too coarse for a small step, so this may be the last: it must be exact.
      const bool is_stalling =
          bound.distance - obstacle_radius - moving_radius < 1e-6F * max_component(absolute(translation));
      return is_stalling ? gjk.solve() : bound;
    };
    return run(closest_at, start);
  }
};

}  // namespace

std::optional<CastHit> cast_shape(const ConvexProxy& obstacle, const ConvexProxy& moving, Vec3 direction,
                                  float duration) {
  const ConservativeAdvancement cast{obstacle.radius(), moving.radius(), direction, duration};
  if (has_closed_form(obstacle, moving)) {
    const Segment core = Segment::of(moving);
    return cast.run([&](Vec3 translation) { return closest_to_core(obstacle, core.moved(translation)); });
  }
  if (has_closed_form(moving, obstacle)) {
    const Segment core = Segment::of(obstacle);
    return cast.run([&](Vec3 translation) {
      const GjkResult closest = closest_to_core(moving, core.moved(-translation));
      return GjkResult{closest.point_b + translation, closest.point_a + translation, -closest.direction,
                       closest.distance};
    });
  }
  return cast.run_gjk(obstacle, moving);
}

std::optional<CastHit> cast_shape(const ConvexShape& obstacle, const ConvexProxy& moving, Vec3 direction,
                                  float duration) {
  if (obstacle.kind != ShapeKind::box || !moving.is_round())
    return cast_shape(ConvexProxy(obstacle), moving, direction, duration);

  const OrientedBox box = OrientedBox::of(obstacle);
  const Segment core = Segment::of(moving).relative_to(box);
  const ConservativeAdvancement cast{0, moving.radius(), box.axes.transposed_times(direction), duration};
  const std::optional<CastHit> hit =
      cast.run([&](Vec3 translation) { return closest_to_box(box.half_extents, core.moved(translation)); });
  if (!hit) return std::nullopt;
  return CastHit{hit->time, box.from_local(hit->point), box.axes * hit->normal, hit->is_inside};
}

std::optional<CastHit> cast_shape(const Facet& obstacle, const ConvexProxy& moving, Vec3 direction, float duration) {
  const ConservativeAdvancement cast{0, moving.radius(), direction, duration};

  // The first step is to the facet's plane, unless the shape starts across it.
  CastHit start{0, Vec3(0), obstacle.signed_distance(moving.centre()) < 0 ? -obstacle.normal : obstacle.normal};
  const auto height_of = [&](Vec3 point) { return dot(point - obstacle.vertices[0], start.normal); };
  const Vec3 lowest = !moving.is_round() ? moving.support_point(-start.normal)
                                         : std::min(moving.vertices().front(), moving.vertices().back(),
                                                    [&](Vec3 a, Vec3 b) { return height_of(a) < height_of(b); });
  const float separation = height_of(lowest) - moving.radius();
  if (separation >= -cast_tolerance && moving.radius() + separation > touching_distance &&
      !cast.approaches(start.normal))
    return std::nullopt;
  if (separation > cast_tolerance) start.time = cast.time_to_close(separation, start.normal);
  if (!cast.is_in_time(start.time)) return std::nullopt;

  const FacetEdges edges(obstacle.polygon(), obstacle.normal);
  if (start.time > 0) {
    start.point = lowest + direction * start.time;
    start.point -= start.normal * height_of(start.point);
    if (edges.contains_projection(start.point)) return start;
  }
  if (!moving.is_round()) return cast.run_gjk(ConvexProxy(obstacle), moving, start);
  const Segment core = Segment::of(moving);
  return cast.run([&](Vec3 translation) { return edges.closest_to(core.moved(translation)); }, start);
}

}  // namespace throng::detail::physics
