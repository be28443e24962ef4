// The lower bounds come from separating axes. Any axis gives a valid bound, so a poor one costs time but never a hit.
#include "physics/query/packet_queries.hpp"

#include "core/internal/highway.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "physics/query/packet_queries.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "physics/shapes/triangle_lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace throng::detail::HWY_NAMESPACE {
namespace {

using physics::LaneTimes;
using physics::SweptBounds;

/// The projection of each triangle onto an axis.
struct Projection {
  Floats low;
  Floats high;

  static HWY_INLINE Projection of(Floats a, Floats b, Floats c) {
    return {hn::Min(hn::Min(a, b), c), hn::Max(hn::Max(a, b), c)};
  }
};

/// One triangle in each lane, relative to the origin of a query.
struct RelativeTriangles {
  Vectors a;
  Vectors b;
  Vectors c;
  Vectors normal;

  static HWY_INLINE RelativeTriangles of(const TrianglePacket& packet, std::size_t lane, Vec3 origin) {
    const Triangles triangles{packet, lane};
    return {triangles.vertex(0) - splat(origin), triangles.vertex(1) - splat(origin),
            triangles.vertex(2) - splat(origin), triangles.normal()};
  }

  [[nodiscard]] HWY_INLINE Projection along(const Vectors& axis) const {
    return Projection::of(dot(a, axis), dot(b, axis), dot(c, axis));
  }

  /// Returns a margin, in metres, that covers the tolerance and the rounding of the exact tests.
  [[nodiscard]] HWY_INLINE Floats margin(Vec3 origin) const {
    const Floats size = hn::Sqrt(hn::Max(hn::Max(length_squared(a), length_squared(b)), length_squared(c)));
    return splat(2e-4F + 1e-6F * physics::max_component(glm::abs(origin))) + size * splat(1e-6F);
  }

  /// Returns the unit direction from `point` to the closest point on any edge, or 0 if it lies on one.
  [[nodiscard]] HWY_INLINE Vectors direction_to_edges(const Vectors& point) const {
    const auto to_edge = [&](const Vectors& from, const Vectors& to) HWY_ATTR {
      const Vectors back = minus(from, to);
      const Vectors start = minus(from, point);
      const Floats fraction = dot(start, back) / hn::Max(length_squared(back), splat(1e-30F));
      return minus(start, back * hn::Min(hn::Max(fraction, splat(0.0F)), splat(1.0F)));
    };
    const auto shorter = [](const Vectors& one, const Vectors& other) HWY_ATTR {
      return select(hn::Le(length_squared(one), length_squared(other)), one, other);
    };
    const Vectors offset = shorter(shorter(to_edge(a, b), to_edge(b, c)), to_edge(c, a));
    return offset * (splat(1.0F) / hn::Sqrt(hn::Max(length_squared(offset), splat(1e-30F))));
  }
};

/// Stores the results for the lanes from `lane` on.
HWY_INLINE void record(LaneTimes& result, const TrianglePacket& packet, std::size_t lane, Floats times,
                       Flags is_found) {
  hn::StoreU(times, floats, &result.times[lane]);
  result.lanes |= mask_of(is_found) << lane & packet.used;
}

LaneTimes ray_times(const TrianglePacket& packet, const Ray& ray, float duration) {
  LaneTimes result;
  const Vectors direction = splat(ray.direction);
  for (std::size_t lane = 0; lane < TrianglePacket::width; lane += lanes) {
    const RelativeTriangles triangles = RelativeTriangles::of(packet, lane, ray.origin);
    const Floats time = dot(triangles.normal, triangles.a) / dot(triangles.normal, direction) + splat(0.0F);
    const Vectors point = direction * time;
    const Floats tolerance = splat(1e-6F) * (splat(1 + glm::length(ray.origin)) + hn::Sqrt(length_squared(point)));
    const auto is_within = [&](const Vectors& from, const Vectors& to) HWY_ATTR {
      const Vectors edge = minus(to, from);
      const Floats outside = dot(cross(edge, triangles.normal), minus(point, from));
      return hn::Le(outside * hn::Abs(outside), tolerance * tolerance * length_squared(edge));
    };
    const Flags is_in_time = hn::And(hn::Ge(time, splat(0.0F)), hn::Le(time, splat(std::min(duration, physics::huge))));
    const Flags is_inside = hn::And(hn::And(is_within(triangles.a, triangles.b), is_within(triangles.b, triangles.c)),
                                    is_within(triangles.c, triangles.a));
    record(result, packet, lane, time, hn::And(is_in_time, is_inside));
  }
  return result;
}

/// The times during which none of the axes so far separates a moving shape from each triangle.
struct OverlapInterval {
  Floats first;
  Floats last;

  /// Adds an axis, along which the shape starts at 0, reaches `extent` to each side, and moves at `speed`.
  HWY_INLINE void clip(const Projection& triangle, Floats extent, Floats speed) {
    const Floats inverse = splat(1.0F) / hn::IfThenElse(hn::Gt(hn::Abs(speed), splat(1e-20F)), speed, splat(1e-20F));
    const Floats one = (triangle.low - extent) * inverse;
    const Floats other = (triangle.high + extent) * inverse;
    first = hn::Max(first, hn::Min(one, other));
    last = hn::Min(last, hn::Max(one, other));
  }

  [[nodiscard]] HWY_INLINE Flags is_open() const { return hn::Le(first, last); }
};

LaneTimes impact_bounds(const TrianglePacket& packet, const SweptBounds& shape, float duration) {
  LaneTimes result;
  const Vectors direction = splat(shape.direction);
  const Vectors half_size = splat(shape.half_size());
  for (std::size_t lane = 0; lane < TrianglePacket::width; lane += lanes) {
    const RelativeTriangles triangles = RelativeTriangles::of(packet, lane, shape.centre);
    const auto& [a, b, c, normal] = triangles;
    const Floats margin = triangles.margin(shape.centre);
    OverlapInterval overlap{splat(0.0F), splat(std::min(duration, physics::huge))};
    const auto clip_along = [&](const Vectors& axis) HWY_ATTR {
      Floats extent = splat(shape.radius) + margin;
      for (const Vec3& half_axis : shape.half_axes) extent = extent + hn::Abs(dot(splat(half_axis), axis));
      overlap.clip(triangles.along(axis), extent, dot(direction, axis));
    };
    clip_along(normal);
    if (hn::AllFalse(floats, overlap.is_open())) continue;
    overlap.clip(Projection::of(a.x, b.x, c.x), half_size.x + margin, direction.x);
    overlap.clip(Projection::of(a.y, b.y, c.y), half_size.y + margin, direction.y);
    overlap.clip(Projection::of(a.z, b.z, c.z), half_size.z + margin, direction.z);
    const Flags may_hit = overlap.is_open();
    if (hn::AllFalse(floats, may_hit)) continue;

    // The last axis runs to the triangle from the corner that is nearest to its plane, at the earliest time so far.
    Vectors corner = direction * overlap.first;
    const Vectors toward_plane = normal * dot(minus(a, corner), normal);
    for (const Vec3& half_axis : shape.half_axes) {
      const Flags leads = hn::Gt(dot(splat(half_axis), toward_plane), splat(0.0F));
      corner = minus(corner, select(leads, splat(-half_axis), splat(half_axis)));
    }
    clip_along(triangles.direction_to_edges(corner));
    record(result, packet, lane, overlap.first, hn::And(may_hit, overlap.is_open()));
  }
  return result;
}

LaneTimes distance_bounds(const TrianglePacket& packet, Vec3 point, float max_distance) {
  LaneTimes result;
  for (std::size_t lane = 0; lane < TrianglePacket::width; lane += lanes) {
    const RelativeTriangles triangles = RelativeTriangles::of(packet, lane, point);
    const Projection plane = triangles.along(triangles.normal);
    const Projection edges = triangles.along(triangles.direction_to_edges(splat(Vec3(0))));
    const Floats distance = hn::Max(hn::Max(plane.low, hn::Neg(plane.high)), edges.low) - triangles.margin(point);
    record(result, packet, lane, distance, hn::Le(distance, splat(max_distance)));
  }
  return result;
}

}  // namespace
}  // namespace throng::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace throng::detail {

HWY_EXPORT(ray_times);
HWY_EXPORT(impact_bounds);
HWY_EXPORT(distance_bounds);

physics::LaneTimes physics::cast_ray_at_packet(const TrianglePacket& packet, const Ray& ray, float duration) {
  return HWY_DYNAMIC_DISPATCH(ray_times)(packet, ray, duration);
}

physics::LaneTimes physics::bound_impacts(const TrianglePacket& packet, const SweptBounds& shape, float duration) {
  return HWY_DYNAMIC_DISPATCH(impact_bounds)(packet, shape, duration);
}

physics::LaneTimes physics::bound_distances(const TrianglePacket& packet, Vec3 point, float max_distance) {
  return HWY_DYNAMIC_DISPATCH(distance_bounds)(packet, point, max_distance);
}

}  // namespace throng::detail
#endif
