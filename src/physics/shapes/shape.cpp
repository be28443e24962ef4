// The public `Shape` functions, which validate their input and build the shared geometry.
#include <throng/asset/mesh.hpp>
#include <throng/physics/shape.hpp>

#include "physics/shapes/geometry.hpp"
#include "physics/shapes/mass_properties.hpp"
#include "physics/shapes/transformed_shape.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace throng {

using namespace detail::physics;

namespace {

Result<Shape> shape_with(ShapeKind kind, Result<SharedGeometry> geometry) {
  return std::move(geometry).map([kind](SharedGeometry made) { return Shape{kind, Vec3(1), Asset(std::move(made))}; });
}

Moments moments_if_valid(const Shape& shape) {
  return is_valid(shape, shape.size) ? moments_of(TransformedShape::of(shape, {})) : Moments{};
}

}  // namespace

Result<Shape> Shape::hull(std::span<const Vec3> points) {
  return ConvexHull::of(points).and_then([](ConvexHull made) {
    return shape_with(
        ShapeKind::hull,
        Geometry::of_parts({{ShapeKind::hull, Vec3(1), {}, std::make_shared<ConvexHull>(std::move(made))}}));
  });
}

Result<Shape> Shape::compound(std::span<const ShapePart> parts) {
  std::vector<Part> flattened;
  for (std::size_t i = 0; i < parts.size() && flattened.size() <= max_compound_parts; ++i) {
    const auto& [shape, given] = parts[i];
    if (const Result<void> checked = shape.check(); !checked)
      return failure(fmt::format("part {}: {}", i, checked.error().message));
    if (is_surface(shape.kind))
      return failure(fmt::format("part {}: a compound cannot hold a mesh, voxels or a height field", i));
    if (!is_rotation(given.rotation)) return failure(fmt::format("part {} has no valid rotation", i));

    const RigidTransform placement{given.position, normalized(given.rotation)};
    if (is_primitive(shape.kind)) {
      flattened.push_back({shape.kind, shape.size, placement, nullptr});
      continue;
    }
    for (const Part& inner : geometry_of(shape)->parts) {
      Part& part = flattened.emplace_back(inner.scaled(shape.size));
      part.placement = placement * part.placement;
    }
  }
  return shape_with(ShapeKind::compound, Geometry::of_parts(std::move(flattened)));
}

Result<Shape> Shape::mesh(std::span<const Vec3> vertices, std::span<const std::uint32_t> indices) {
  if (indices.size() % 3 != 0)
    return failure(fmt::format("the mesh has {} indices, which is not three for each triangle", indices.size()));
  std::vector<Triangle> triangles;
  for (std::size_t i = 0; i < indices.size(); i += 3) triangles.push_back({indices[i], indices[i + 1], indices[i + 2]});
  return shape_with(ShapeKind::mesh, Geometry::of_triangles({vertices.begin(), vertices.end()}, std::move(triangles)));
}

Result<Shape> Shape::mesh(const Mesh& mesh) {
  std::vector<Vec3> positions(mesh.vertices.size());
  std::ranges::transform(mesh.vertices, positions.begin(), &MeshVertex::position);
  return Shape::mesh(positions, mesh.indices);
}

Result<void> Shape::check() const {
  if (is_valid(*this, size)) return {};
  if (is_valid(*this, Vec3(1))) {
    return failure(fmt::format("its size is {} x {} x {}, and each must be from {} to {}", size.x, size.y, size.z,
                               min_shape_size, max_shape_size));
  }
  return failure("it lacks the geometry of its kind; make it with Shape::hull, Shape::compound or Shape::mesh");
}

float Shape::volume() const { return moments_if_valid(*this).volume; }
Vec3 Shape::centre_of_mass() const { return moments_if_valid(*this).centre; }

}  // namespace throng
