// The immutable data behind hulls, compounds and triangle meshes, which all copies of a `Shape` share.
#pragma once

#include <throng/physics/shape.hpp>

#include "physics/broad_phase/bvh.hpp"
#include "physics/shapes/convex_hull.hpp"
#include "physics/shapes/convex_shape.hpp"
#include "physics/shapes/quickhull.hpp"
#include "physics/shapes/triangle_packet.hpp"

#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

namespace throng::detail::physics {

/// A set of the axes along which a shape is mirrored, with the bits 1, 2 and 4 for x, y and z.
using MirroredAxes = std::uint8_t;

inline MirroredAxes negative_axes_of(Vec3 scale) {
  return static_cast<MirroredAxes>((scale.x < 0 ? 1 : 0) | (scale.y < 0 ? 2 : 0) | (scale.z < 0 ? 4 : 0));
}

/// Returns the scale of 1 and -1 that mirrors along these axes.
inline Vec3 signs_of(MirroredAxes axes) {
  return {(axes & 1U) != 0 ? -1 : 1, (axes & 2U) != 0 ? -1 : 1, (axes & 4U) != 0 ? -1 : 1};
}

/// A primitive or a hull within a compound. Its size is negative only in mirrored geometry.
struct Part {
  ShapeKind kind;
  Vec3 size;
  RigidTransform placement;
  std::shared_ptr<const ConvexHull> hull;

  /// Returns the part as it is in a compound of this scale. Parts are never sheared: each of the part's own axes is
  /// stretched by as much as the scale stretches that direction.
  [[nodiscard]] Part scaled(Vec3 scale) const {
    return {kind, size_at(scale), {placement.position * scale, placement.rotation}, hull};
  }
  [[nodiscard]] ConvexShape convex(Vec3 scale, const RigidTransform& pose) const {
    return ConvexShape::of(kind, size_at(scale), hull.get(),
                           {pose.transform_point(placement.position * scale), pose.rotation * placement.rotation});
  }

 private:
  [[nodiscard]] Vec3 size_at(Vec3 scale) const {
    if (scale.x == scale.y && scale.y == scale.z) return size * scale;
    const Matrix3 axes = Matrix3::of(placement.rotation);
    return size * Vec3(length(axes.x * scale), length(axes.y * scale), length(axes.z * scale));
  }
};

/// Holds either convex parts or triangles. A lone hull is stored as one part.
struct Geometry {
  std::vector<Part> parts;

  /// A mesh as files store it, and then as it is collided.
  std::vector<Vec3> vertices;
  std::vector<Triangle> triangles;
  std::vector<TrianglePacket> packets;

  /// The midphase BVH over the parts or the packets, and their bounds, both unscaled.
  Bvh bvh;
  Box bounds;

  /// Returns the mirror image, so that no other code meets a negative scale. It is built at the first call, which may
  /// come from any thread, and lives as long as this does.
  [[nodiscard]] const Geometry& mirrored(MirroredAxes axes) const;

  // These two validate all of their input, which may come from a file.
  [[nodiscard]] static Result<SharedGeometry> of_parts(std::vector<Part> parts);
  [[nodiscard]] static Result<SharedGeometry> of_triangles(std::vector<Vec3> vertices, std::vector<Triangle> triangles);

 private:
  struct MirrorImage {
    std::once_flag is_built;
    std::unique_ptr<Geometry> geometry;
  };
  mutable std::array<MirrorImage, 7> mirror_images_;
};

/// Returns the shape's geometry, or null if it has none.
inline const Geometry* geometry_of(const Shape& shape) { return shape.geometry ? shape.geometry->data.get() : nullptr; }

/// Whether shapes of this kind are the cells of another component, which can be edited.
inline bool has_cells(ShapeKind kind) { return kind == ShapeKind::voxels || kind == ShapeKind::height_field; }

/// Whether shapes of this kind consist of facets, and so have no volume and cannot be dynamic.
inline bool is_surface(ShapeKind kind) { return kind == ShapeKind::mesh || has_cells(kind); }

/// Whether the shape has the geometry that its kind needs, and `size` is in range.
[[nodiscard]] bool is_valid(const Shape& shape, Vec3 size);

}  // namespace throng::detail::physics
