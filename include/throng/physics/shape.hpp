// Collision shapes: primitives, convex hulls, compounds, triangle meshes, voxels and height fields.
#pragma once

#include <throng/core/error.hpp>
#include <throng/core/geometry.hpp>
#include <throng/ecs/asset.hpp>
#include <throng/ecs/describe.hpp>
#include <throng/physics/detail/geometry.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace throng {

struct Mesh;
struct ShapePart;

/// The most vertices of a convex hull. A hull with more is simplified to those that lie furthest out.
inline constexpr std::size_t max_hull_corners = 64;

/// The most parts of a compound, and the most triangles of a mesh. A shape with more is refused.
inline constexpr std::size_t max_compound_parts = 4096;
inline constexpr std::size_t max_shape_triangles = std::size_t{1} << 24U;

/// The range of each number in a shape's `size`, in metres, after it is multiplied by the transform's scale.
inline constexpr float min_shape_size = 1e-3F;
inline constexpr float max_shape_size = 1e6F;

/// The kinds of shape. `Shape` has a function of the same name that makes each.
enum class ShapeKind : std::uint8_t { box, sphere, capsule, hull, compound, mesh, voxels, cylinder, height_field };
THRONG_DESCRIBE_ENUM(ShapeKind, "throng.ShapeKind", box, sphere, capsule, hull, compound, mesh, voxels, cylinder,
                     height_field);

/// A collision shape, in local space. Copies are cheap, because they share their geometry.
struct Shape {
  /// The kind of shape. The functions below set it.
  ShapeKind kind = ShapeKind::box;

  /// The full extents in metres. A box, sphere, capsule or cylinder is centred on the origin, and is the largest that
  /// fits this size, as a `Model` is. Capsules and cylinders stand along y. For the other kinds, this is a scale
  /// factor.
  Vec3 size{1};

  /// The opaque, shared data of a hull, a compound or a mesh.
  Asset<detail::physics::SharedGeometry> geometry = {};

  /// A box with these full extents, and not half extents.
  [[nodiscard]] static Shape box(Vec3 size) { return {ShapeKind::box, size}; }

  /// A sphere that is centred on the origin.
  [[nodiscard]] static Shape sphere(float radius) { return {ShapeKind::sphere, Vec3(2 * radius)}; }

  /// A capsule along y. `height` includes both caps, and if it is no more than the diameter, the capsule is a sphere.
  [[nodiscard]] static Shape capsule(float radius, float height) {
    return {ShapeKind::capsule, {2 * radius, height, 2 * radius}};
  }

  /// A cylinder along y, with flat ends that are `height` apart.
  [[nodiscard]] static Shape cylinder(float radius, float height) {
    return {ShapeKind::cylinder, {2 * radius, height, 2 * radius}};
  }

  /// The blocks of the entity's `Voxels` component, as they are at each step. It cannot be dynamic.
  [[nodiscard]] static Shape voxels() { return {ShapeKind::voxels}; }

  /// The terrain of the entity's `HeightField` component, as it is at each step. It cannot be dynamic.
  [[nodiscard]] static Shape height_field() { return {ShapeKind::height_field}; }

  /// The convex hull of the points. It fails if they are coplanar or not finite.
  [[nodiscard]] static Result<Shape> hull(std::span<const Vec3> points);

  /// One rigid shape that is made of boxes, spheres, capsules, cylinders, hulls and other compounds.
  [[nodiscard]] static Result<Shape> compound(std::span<const ShapePart> parts);

  /// A two-sided triangle mesh, with three indices for each triangle. It cannot be dynamic.
  [[nodiscard]] static Result<Shape> mesh(std::span<const Vec3> vertices, std::span<const std::uint32_t> indices);
  [[nodiscard]] static Result<Shape> mesh(const Mesh& mesh);

  /// Fails if the size is out of range, or the shape lacks the geometry that its kind needs.
  [[nodiscard]] Result<void> check() const;

  /// Returns the volume in m³. Where parts overlap, each counts. It is 0 for a mesh, voxels or a height field, and if
  /// `check` fails.
  [[nodiscard]] float volume() const;

  /// Returns the centre of that volume, in local space.
  [[nodiscard]] Vec3 centre_of_mass() const;
};
THRONG_DESCRIBE(Shape, "throng.Shape", kind, size, geometry);

/// One part of a compound.
struct ShapePart {
  /// The part's shape, and its pose in the compound's local space.
  Shape shape = {};
  RigidTransform placement = {};
};

}  // namespace throng
