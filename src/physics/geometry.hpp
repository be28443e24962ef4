#pragma once

#include <throng/physics/shape.hpp>

#include "physics/box_tree.hpp"
#include "physics/convex.hpp"
#include "physics/hull.hpp"
#include "physics/hull_triangles.hpp"

#include <memory>
#include <vector>

namespace throng::detail::physics {

/// A box, sphere, capsule or hull within a shape.
struct Part {
  ShapeKind kind;
  Vec3 size;
  RigidTransform placement;
  std::shared_ptr<const Hull> hull;

  /// Within a shape of this scale. A part is never sheared: each of its axes is stretched as much as that direction is.
  [[nodiscard]] Part scaled(Vec3 scale) const { return {kind, size_at(scale), placement_at(scale), hull}; }
  [[nodiscard]] Convex convex(Vec3 scale, const RigidTransform& pose) const {
    return Convex::of(kind, size_at(scale), hull.get(), pose * placement_at(scale));
  }

 private:
  [[nodiscard]] RigidTransform placement_at(Vec3 scale) const {
    return {placement.position * scale, placement.rotation};
  }
  [[nodiscard]] Vec3 size_at(Vec3 scale) const {
    if (scale.x == scale.y && scale.y == scale.z) return size * scale;
    const Matrix axes = Matrix::of(placement.rotation);
    return size * Vec3(length(axes.x * scale), length(axes.y * scale), length(axes.z * scale));
  }
};

/// It has either parts or triangles. A hull is one part.
struct Geometry {
  std::vector<Part> parts;
  std::vector<Vec3> vertices;
  std::vector<Triangle> triangles;

  /// Of the parts or the triangles.
  BoxTree tree;
  Box bounds;

  // These two check all that they are given.
  [[nodiscard]] static Result<SharedGeometry> of_parts(std::vector<Part> parts);
  [[nodiscard]] static Result<SharedGeometry> of_triangles(std::vector<Vec3> vertices, std::vector<Triangle> triangles);
};

/// Null if it has none.
inline const Geometry* geometry_of(const Shape& shape) { return shape.geometry ? shape.geometry->data.get() : nullptr; }

inline bool is_surface(ShapeKind kind) { return kind == ShapeKind::mesh || kind == ShapeKind::voxels; }

/// Whether it has the geometry of its kind, and this size is in range.
[[nodiscard]] bool is_sound(const Shape& shape, Vec3 size);

}  // namespace throng::detail::physics
