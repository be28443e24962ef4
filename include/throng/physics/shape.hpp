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

/// A hull of more corners keeps those that matter most.
inline constexpr std::size_t max_hull_corners = 64;

/// A compound or a mesh with more is refused.
inline constexpr std::size_t max_compound_parts = 4096;
inline constexpr std::size_t max_shape_triangles = std::size_t{1} << 24U;

/// The range of each number in a shape's `size`, with the scale of its transform.
inline constexpr float min_shape_size = 1e-3F;
inline constexpr float max_shape_size = 1e6F;

/// Each has a function of its name in `Shape`.
enum class ShapeKind : std::uint8_t { box, sphere, capsule, hull, compound, mesh, voxels };
THRONG_DESCRIBE_ENUM(ShapeKind, "throng.ShapeKind", box, sphere, capsule, hull, compound, mesh, voxels);

/// What something collides as, in its own space. Copies share their geometry.
struct Shape {
  /// Set it through the functions below.
  ShapeKind kind = ShapeKind::box;

  /// A box, sphere or capsule is centred on the origin and is the largest that fits this size, as a `Model` is. A
  /// capsule stands along y. The other kinds are scaled by it.
  Vec3 size{1};

  /// From `hull`, `compound` or `mesh`.
  Asset<detail::physics::SharedGeometry> geometry = {};

  /// The size is that of the whole, not of a half.
  [[nodiscard]] static Shape box(Vec3 size) { return {ShapeKind::box, size}; }

  /// Centred on the origin.
  [[nodiscard]] static Shape sphere(float radius) { return {ShapeKind::sphere, Vec3(2 * radius)}; }

  /// The height includes both ends. If they leave no room between them, it is a sphere.
  [[nodiscard]] static Shape capsule(float radius, float height) {
    return {ShapeKind::capsule, {2 * radius, height, 2 * radius}};
  }

  /// The blocks in the entity's `Voxels`, as they are at each step. It cannot be dynamic.
  [[nodiscard]] static Shape voxels() { return {ShapeKind::voxels}; }

  /// The least convex solid around the points. It fails if they are flat or not finite.
  [[nodiscard]] static Result<Shape> hull(std::span<const Vec3> points);

  /// One rigid thing made of boxes, spheres, capsules, hulls and other compounds.
  [[nodiscard]] static Result<Shape> compound(std::span<const ShapePart> parts);

  /// A surface of triangles, three indices for each, which is solid from both sides. It cannot be dynamic.
  [[nodiscard]] static Result<Shape> mesh(std::span<const Vec3> vertices, std::span<const std::uint32_t> indices);
  [[nodiscard]] static Result<Shape> mesh(const Mesh& mesh);

  /// Fails if its size is out of range, or it lacks the geometry of its kind.
  [[nodiscard]] Result<void> check() const;

  /// In cubic metres. Where parts overlap, each counts. It is 0 for a mesh, for voxels, and if `check` fails.
  [[nodiscard]] float volume() const;

  /// The centre of that volume.
  [[nodiscard]] Vec3 centre_of_mass() const;
};
THRONG_DESCRIBE(Shape, "throng.Shape", kind, size, geometry);

/// One part of a compound.
struct ShapePart {
  /// What it is, and where within the whole.
  Shape shape = {};
  RigidTransform placement = {};
};

}  // namespace throng
