// A convex primitive at a pose: the unit that the narrow phase collides.
#pragma once

#include <throng/physics/shape.hpp>

#include "core/internal/assert.hpp"
#include "physics/math.hpp"
#include "physics/shapes/convex_hull.hpp"

namespace throng::detail::physics {

/// Whether a shape of this kind is convex and is described by its size alone.
inline bool is_primitive(ShapeKind kind) { return kind < ShapeKind::hull || kind == ShapeKind::cylinder; }

/// A box, sphere, capsule, cylinder or convex hull at a pose. Its position is its centroid. It does not own `hull`.
struct ConvexShape {
  ShapeKind kind = ShapeKind::sphere;
  RigidTransform pose = {};

  /// The half extents of a box, of a cylinder or of a capsule's inner segment, in metres. For a hull, this is its
  /// scale. They are never negative.
  Vec3 half_extents{0};

  /// The radius of a sphere or a capsule. It is 0 for the other kinds, which have sharp edges.
  float radius = 0;
  const ConvexHull* hull = nullptr;

  /// Makes the primitive for a `Shape`'s kind and size. `pose` is that of the shape's origin, which for a hull need not
  /// be its centroid. A negative size mirrors the shape along that axis, which changes only a hull.
  [[gnu::always_inline]] static ConvexShape of(ShapeKind kind, Vec3 signed_size, const ConvexHull* hull,
                                               const RigidTransform& pose) {
    THRONG_ASSERT(hull != nullptr ? kind == ShapeKind::hull : is_primitive(kind));
    const Vec3 size = absolute(signed_size);
    if (hull != nullptr) return of_hull(signed_size, *hull, pose);
    switch (kind) {
      case ShapeKind::sphere: return {kind, pose, Vec3(0), 0.5F * min_component(size)};
      case ShapeKind::capsule: {
        const float radius = 0.5F * std::min(size.x, size.z);
        const float half_length = 0.5F * size.y - radius;
        if (half_length < 1e-4F) return {ShapeKind::sphere, pose, Vec3(0), radius};
        return {kind, pose, {0, half_length, 0}, radius};
      }
      case ShapeKind::cylinder: {
        const float cap_radius = 0.5F * std::min(size.x, size.z);
        return {kind, pose, {cap_radius, 0.5F * size.y, cap_radius}};
      }
      default: return {kind, pose, 0.5F * size};
    }
  }

  static ConvexShape sphere(Vec3 centre, float radius) { return {ShapeKind::sphere, {centre}, Vec3(0), radius}; }

  [[nodiscard]] bool is_round() const { return kind == ShapeKind::sphere || kind == ShapeKind::capsule; }

  // The radii of a sphere about the centroid that fits inside the shape, and of one that encloses it.
  [[nodiscard]] float inner_radius() const {
    return radius + min_component(half_extents) * (hull != nullptr ? hull->inner_radius : 1);
  }
  [[nodiscard]] float outer_radius() const {
    if (kind == ShapeKind::cylinder) return std::sqrt(square(half_extents.x) + square(half_extents.y));
    return hull != nullptr ? hull->outer_radius * max_component(half_extents) : radius + length(half_extents);
  }

  [[nodiscard]] Box bounds() const {
    if (kind == ShapeKind::sphere) return Box::around(pose.position, Vec3(radius));
    if (kind == ShapeKind::cylinder) {
      // Each cap reaches along a world axis by its radius times the sine of that axis's angle to the cylinder's.
      const Matrix3 axes = Matrix3::of(pose.rotation);
      const Vec3 sines = glm::sqrt(axes.x * axes.x + axes.z * axes.z);
      return Box::around(pose.position, sines * half_extents.x + absolute(axes.y) * half_extents.y);
    }
    const Box local = hull != nullptr ? Box{hull->bounds.min * half_extents, hull->bounds.max * half_extents}
                                      : Box{-half_extents, half_extents};
    return transformed_bounds(local, pose).expanded(radius);
  }

  [[nodiscard]] ConvexShape relative_to(const RigidTransform& frame) const {
    return {kind, to_local(frame, pose), half_extents, radius, hull};
  }

  /// Returns the shape with its surface moved inward by at least `depth`, which is less than its inner radius.
  [[nodiscard]] ConvexShape shrunk(float depth) const {
    if (is_round()) return {kind, pose, half_extents, radius - depth};
    return {kind, pose, hull != nullptr ? half_extents * (1 - depth / inner_radius()) : half_extents - depth, 0, hull};
  }

 private:
  /// The result is built in place. Copying a vector that was just stored in pieces would stall the CPU.
  [[gnu::always_inline]] static ConvexShape of_hull(Vec3 signed_size, const ConvexHull& hull,
                                                    const RigidTransform& pose) {
    ConvexShape shape{ShapeKind::hull,
                      {pose.transform_point(hull.moments.centre * signed_size), pose.rotation},
                      absolute(signed_size),
                      0,
                      &hull};
    if (shape.half_extents != signed_size) shape.mirror_by(signed_size);
    return shape;
  }

  /// Mirrors a hull about its centroid, along each of its own axes on which `signs` is negative. Any such mirroring is
  /// a reflection in x or none, followed by a half turn about one axis or none.
  [[gnu::noinline]] void mirror_by(Vec3 signs) {
    const bool flips_y = signs.y < 0;
    const bool flips_z = signs.z < 0;
    const bool is_reflected = (signs.x < 0) != (flips_y != flips_z);
    const Quat turn(static_cast<float>(!flips_y && !flips_z), static_cast<float>(flips_y && flips_z),
                    static_cast<float>(!flips_y && flips_z), static_cast<float>(flips_y && !flips_z));
    pose.rotation = pose.rotation * turn;
    if (is_reflected) hull = hull->mirrored.get();
  }
};

}  // namespace throng::detail::physics
