// The scene bakers for physics: they turn `HullShape`, `MeshShape`, `CompoundShape` and `HeightFieldShape` into a
// collider's shape.
#include <throng/physics/authoring.hpp>
#include <throng/physics/body.hpp>
#include <throng/physics/character.hpp>
#include <throng/scene/drawable.hpp>

#include "physics/math.hpp"
#include "physics/ragdoll/ragdoll_baker.hpp"
#include "physics/scene_checks.hpp"
#include "physics/shapes/transformed_shape.hpp"

#include <fmt/core.h>

#include <string>

namespace throng {
namespace detail::physics {
namespace {

Result<Shape> hull_of(std::vector<Vec3> points, const Mesh* mesh) {
  if (mesh != nullptr) {
    for (const MeshVertex& vertex : mesh->vertices) points.push_back(vertex.position);
  }
  return Shape::hull(points);
}

/// Makes a shape from the mesh of the object's `Model`, at the size at which the model is drawn. A shape's size is
/// never negative, so a mirrored model gives mirrored geometry.
template <class Make>
Result<Shape> shape_of_model(const Baker& baker, const Make& make) {
  const auto* model = baker.world().try_get<Model>(baker.entity());
  if (model == nullptr || !model->mesh) return failure("it needs a mesh of its own, or a throng.Model that has one");
  Mesh mesh{.vertices = model->mesh->vertices, .indices = model->mesh->indices};
  for (MeshVertex& vertex : mesh.vertices) vertex.position *= signs_of(negative_axes_of(model->size));
  return make(mesh).map([&](Shape shape) {
    shape.size = glm::abs(model->size);
    return shape;
  });
}

/// Gives the object's `Collider` this shape, scaled by the size that the scene wrote for the collider.
void set_collider_shape(Baker& baker, const Result<Shape>& shape) {
  if (!shape) return baker.fail(shape.error().message);
  const auto* written = baker.world().try_get<Collider>(baker.entity());
  Collider collider = written != nullptr ? *written : Collider();
  collider.shape = {shape->kind, shape->size * collider.shape.size, shape->geometry};
  baker.add(std::move(collider));
}

void bake_hull(const HullShape& hull, Baker& baker) {
  const auto of_mesh = [](const Mesh& mesh) { return hull_of({}, &mesh); };
  set_collider_shape(baker, hull.points.empty() && !hull.mesh ? shape_of_model(baker, of_mesh)
                                                              : hull_of(hull.points, hull.mesh.get()));
}

void bake_mesh(const MeshShape& surface, Baker& baker) {
  const auto of_mesh = [](const Mesh& mesh) { return Shape::mesh(mesh); };
  set_collider_shape(baker, surface.mesh ? of_mesh(*surface.mesh) : shape_of_model(baker, of_mesh));
}

void bake_compound(const CompoundShape& compound, Baker& baker) {
  std::vector<ShapePart> parts;
  for (const CompoundShape::Part& part : compound.parts) {
    const bool is_hull = part.kind == ShapeKind::hull || !part.points.empty() || part.mesh;
    Result<Shape> shape = is_hull ? hull_of(part.points, part.mesh.get()) : Shape{part.kind};
    if (!shape) return baker.fail(fmt::format("part {}: {}", parts.size(), shape.error().message));
    shape->size = part.size;
    parts.push_back({*shape, {part.position, part.rotation}});
  }
  set_collider_shape(baker, Shape::compound(parts));
}

Result<HeightField> height_field_of(const HeightFieldShape& terrain) {
  const std::vector<std::vector<float>>& rows = terrain.heights;
  if (rows.size() < 2 || rows[0].size() < 2) return failure("a height field needs at least two rows of two heights");
  std::vector<float> heights;
  for (std::size_t z = 0; z < rows.size(); ++z) {
    if (rows[z].size() != rows[0].size())
      return failure(fmt::format("row {} has {} heights, and the first has {}", z, rows[z].size(), rows[0].size()));
    heights.insert(heights.end(), rows[z].begin(), rows[z].end());
  }
  Result<HeightField> field =
      HeightField::of(Int2(rows[0].size() - 1, rows.size() - 1), heights, {terrain.cell_size, terrain.thickness});
  if (!field) return field;
  for (const Int2 hole : terrain.holes) {
    if (field->set_hole(hole)) continue;
    return failure(fmt::format("the hole ({}, {}) is outside the field, whose cells are (0, 0) to ({}, {})", hole.x,
                               hole.y, field->cells().x - 1, field->cells().y - 1));
  }
  return field;
}

void bake_height_field(const HeightFieldShape& terrain, Baker& baker) {
  const World& world = baker.world();
  if (world.has<HullShape>(baker.entity()) || world.has<MeshShape>(baker.entity()) ||
      world.has<CompoundShape>(baker.entity()))
    return baker.fail("a collider has one shape, so remove the object's HullShape, MeshShape or CompoundShape");
  const Result<HeightField> field = height_field_of(terrain);
  if (!field) return baker.fail(field.error().message);
  baker.add(*field);
  set_collider_shape(baker, Shape::height_field());
  if (const auto* model = world.try_get<Model>(baker.entity()); model != nullptr && !model->mesh)
    baker.add(Model{.mesh = Asset(field->to_mesh()), .size = model->size});
}

}  // namespace
}  // namespace detail::physics

void add_physics_bakers(Bakers& bakers) {
  using namespace detail::physics;
  bakers.add(TransformUse::fixed, bake_hull)
      .add(TransformUse::fixed, bake_mesh)
      .add(TransformUse::fixed, bake_compound)
      .add(TransformUse::fixed, bake_height_field);
  add_ragdoll_baker(bakers);
  bakers.use_transform<Collider>(TransformUse::fixed);
  bakers.use_transform<RigidBody>(TransformUse::moving).use_transform<Character>(TransformUse::moving);
  add_scene_checks(bakers);
}

}  // namespace throng
