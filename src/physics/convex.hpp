#pragma once

#include <throng/physics/shape.hpp>

#include "physics/algebra.hpp"
#include "physics/hull.hpp"

namespace throng::detail::physics {

/// A box, sphere, capsule or hull, somewhere. Its position is the centre of its volume.
struct Convex {
  ShapeKind kind = ShapeKind::sphere;
  RigidTransform pose = {};

  /// Half of a box, or of the segment in a capsule. For a hull, its scale.
  Vec3 half{0};
  float radius = 0;
  const Hull* hull = nullptr;

  /// `pose` is that of the shape's origin.
  static Convex of(ShapeKind kind, Vec3 size, const Hull* hull, const RigidTransform& pose) {
    switch (kind) {
      case ShapeKind::box: return {kind, pose, 0.5F * size};
      case ShapeKind::sphere: return {kind, pose, Vec3(0), 0.5F * least_of(size)};
      case ShapeKind::capsule: {
        const float radius = 0.5F * std::min(size.x, size.z);
        const float half_length = 0.5F * size.y - radius;
        if (half_length < 1e-4F) return {ShapeKind::sphere, pose, Vec3(0), radius};
        return {kind, pose, {0, half_length, 0}, radius};
      }
      default: return {kind, {pose.transform_point(hull->moments.centre * size), pose.rotation}, size, 0, hull};
    }
  }

  static Convex ball(Vec3 centre, float radius) { return {ShapeKind::sphere, {centre}, Vec3(0), radius}; }

  [[nodiscard]] bool is_round() const { return kind == ShapeKind::sphere || kind == ShapeKind::capsule; }

  // Of spheres about its centre, which it holds and which holds it.
  [[nodiscard]] float inner_radius() const {
    return radius + least_of(half) * (hull != nullptr ? hull->inner_radius : 1);
  }
  [[nodiscard]] float outer_radius() const {
    return hull != nullptr ? hull->outer_radius * most_of(half) : radius + length(half);
  }

  [[nodiscard]] Box bounds() const {
    if (kind == ShapeKind::sphere) return Box::around(pose.position, Vec3(radius));
    const Box own = hull != nullptr ? Box{hull->bounds.min * half, hull->bounds.max * half} : Box{-half, half};
    return placed(own, pose).expanded(radius);
  }

  [[nodiscard]] Convex seen_from(const RigidTransform& frame) const {
    return {kind, into(frame, pose), half, radius, hull};
  }

  /// Smaller by at least `depth` all round, which is less than its inner radius.
  [[nodiscard]] Convex inset(float depth) const {
    if (is_round()) return {kind, pose, half, radius - depth};
    return {kind, pose, hull != nullptr ? half * (1 - depth / inner_radius()) : half - depth, 0, hull};
  }
};

}  // namespace throng::detail::physics
