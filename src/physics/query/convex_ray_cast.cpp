// Closed forms for a ray against one convex shape. Each finds the interval of time that the ray spends inside the
// shape, as the intersection of those inside its slabs, half-spaces or tube.
#include "physics/float4.hpp"
#include "physics/query/convex_cast.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

/// The times at which a line enters and leaves a shape, and the outward normal where it enters, at any length.
struct LineCrossing {
  float enter;
  float exit;
  Vec3 normal;

  static LineCrossing miss() { return {infinity, -infinity, Vec3(0)}; }
  static LineCrossing always() { return {-infinity, infinity, Vec3(0)}; }

  [[nodiscard]] bool is_miss() const { return !(enter <= exit); }

  [[nodiscard]] LineCrossing intersected(const LineCrossing& other) const {
    return {std::max(enter, other.enter), std::min(exit, other.exit), enter > other.enter ? normal : other.normal};
  }

  /// The union of the two shapes must be convex.
  [[nodiscard]] LineCrossing united(const LineCrossing& other) const {
    if (is_miss() || other.is_miss()) return is_miss() ? other : *this;
    return {std::min(enter, other.enter), std::max(exit, other.exit), enter < other.enter ? normal : other.normal};
  }
};

/// The sphere is centred on the origin. Measuring from the line's closest point keeps the precision for a distant ray.
LineCrossing cross_sphere(float radius, const Ray& ray) {
  const float squared_speed = length_squared(ray.direction);
  if (squared_speed < 1e-30F)
    return length_squared(ray.origin) < square(radius) ? LineCrossing::always() : LineCrossing::miss();
  const float middle = -dot(ray.origin, ray.direction) / squared_speed;
  const Vec3 closest = ray.at(middle);
  const float inside = square(radius) - length_squared(closest);
  if (inside < 0) return LineCrossing::miss();
  const float half_chord = std::sqrt(inside / squared_speed);
  return {middle - half_chord, middle + half_chord, closest - ray.direction * half_chord};
}

/// The tube is endless, and lies along y.
LineCrossing cross_tube(float radius, const Ray& ray) {
  return cross_sphere(radius, {{ray.origin.x, 0, ray.origin.z}, {ray.direction.x, 0, ray.direction.z}});
}

/// The slab lies between y = -half_height and y = half_height.
LineCrossing cross_slab(float half_height, const Ray& ray) {
  if (ray.direction.y == 0)
    return std::abs(ray.origin.y) <= half_height ? LineCrossing::always() : LineCrossing::miss();
  const float ahead = std::copysign(half_height, ray.direction.y);
  return {(-ahead - ray.origin.y) / ray.direction.y, (ahead - ray.origin.y) / ray.direction.y, {0, -ahead, 0}};
}

LineCrossing cross_capsule(float radius, float half_length, const Ray& ray) {
  const LineCrossing tube = cross_tube(radius, ray);
  if (tube.is_miss()) return tube;
  const Vec3 to_end(0, half_length, 0);
  return tube.intersected(cross_slab(half_length, ray))
      .united(cross_sphere(radius, {ray.origin - to_end, ray.direction}))
      .united(cross_sphere(radius, {ray.origin + to_end, ray.direction}));
}

/// Clips a line against planes, four at a time, and remembers which one it enters last. `heights` are those of the
/// ray's origin above the planes, and `descents` the speeds at which they fall.
class PlaneClipper {
 public:
  PlaneClipper(Float4 heights, Float4 descents)
      : last_entry_(entries(heights, descents)), exits_(exits(heights, descents)) {}

  void clip(Float4 heights, Float4 descents) {
    last_entry_.add(entries(heights, descents));
    exits_ = min4(exits(heights, descents), exits_);
  }

  /// `normal_of(index)` returns the normal of a plane, counted in the order in which they were given.
  template <class NormalOf>
  [[nodiscard]] LineCrossing crossing(const NormalOf& normal_of) const {
    const float enter = last_entry_.highest();
    const float exit = min_of_lanes(exits_)[0];
    return enter <= exit ? LineCrossing{enter, exit, normal_of(last_entry_.index())} : LineCrossing::miss();
  }

 private:
  static Float4 entries(Float4 heights, Float4 descents) {
    return descents > 0 ? heights / descents : splat4(-infinity);
  }

  /// A line that runs parallel to a plane has either left it long ago or never will.
  static Float4 exits(Float4 heights, Float4 descents) {
    const Int4 passes_outside = (descents == 0) & (heights > 0);
    const Float4 never_crosses = passes_outside ? splat4(-infinity) : splat4(infinity);
    return descents < 0 ? heights / descents : never_crosses;
  }

  LaneArgmax last_entry_;
  Float4 exits_;
};

LineCrossing cross_box(Vec3 half_extents, const Ray& ray) {
  const auto lanes_of = [](Vec3 v) { return Float4{v.x, v.y, v.z, v.z}; };
  PlaneClipper clipper(-lanes_of(ray.origin) - lanes_of(half_extents), lanes_of(ray.direction));
  clipper.clip(lanes_of(ray.origin) - lanes_of(half_extents), -lanes_of(ray.direction));
  return clipper.crossing([](std::size_t plane) {
    const float side = plane < 4 ? -1 : 1;
    return Vec3(plane % 4 == 0 ? side : 0, plane % 4 == 1 ? side : 0, plane % 4 >= 2 ? side : 0);
  });
}

/// Scaling the ray in place of the hull leaves its times as they are.
LineCrossing cross_hull(const ConvexHull& hull, Vec3 scale, const Ray& ray) {
  const auto heights = [origin = Vec3x4::splat(ray.origin / scale)](const Plane4& planes) {
    return dot(planes.normal, origin) - planes.offset;
  };
  const Vec3x4 backward = Vec3x4::splat(-ray.direction / scale);
  PlaneClipper clipper(heights(hull.plane_blocks[0]), dot(hull.plane_blocks[0].normal, backward));
  for (const Plane4& planes : std::span(hull.plane_blocks).subspan(1))
    clipper.clip(heights(planes), dot(planes.normal, backward));
  return clipper.crossing(
      [&](std::size_t plane) { return hull.plane_blocks[plane / 4].normal[static_cast<int>(plane % 4)] / scale; });
}

/// The ray is in the shape's local space.
LineCrossing cross_shape(const ConvexShape& shape, const Ray& ray) {
  const Vec3 half_extents = shape.half_extents;
  switch (shape.kind) {
    case ShapeKind::box: return cross_box(half_extents, ray);
    case ShapeKind::sphere: return cross_sphere(shape.radius, ray);
    case ShapeKind::capsule: return cross_capsule(shape.radius, half_extents.y, ray);
    case ShapeKind::cylinder: return cross_tube(half_extents.x, ray).intersected(cross_slab(half_extents.y, ray));
    default: return cross_hull(*shape.hull, half_extents, ray);
  }
}

}  // namespace

std::optional<CastHit> cast_ray(const ConvexShape& obstacle, const Ray& ray, float duration) {
  const Matrix3 axes =
      obstacle.kind == ShapeKind::sphere ? Matrix3::diagonal(Vec3(1)) : Matrix3::of(obstacle.pose.rotation);
  const LineCrossing crossing = cross_shape(
      obstacle, {axes.transposed_times(ray.origin - obstacle.pose.position), axes.transposed_times(ray.direction)});
  if (crossing.is_miss() || crossing.exit < 0 || crossing.enter > std::min(duration, huge)) return std::nullopt;
  if (crossing.enter < 0) return CastHit::inside(ray.origin, ray.direction);
  const float time = std::abs(crossing.enter);
  return CastHit{time, ray.at(time), normalize_or(axes * crossing.normal, Vec3(0, 1, 0))};
}

}  // namespace throng::detail::physics
