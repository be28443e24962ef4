// Physics in scene files. A scene writes `Collider`, `RigidBody`, `Joint` and `Character` directly. The components here
// describe the shapes that have to be built during baking.
#pragma once

#include <throng/asset/mesh.hpp>
#include <throng/ecs/describe.hpp>
#include <throng/physics/height_field.hpp>
#include <throng/physics/shape.hpp>
#include <throng/scene/bakers.hpp>

#include <vector>

namespace throng {

// Each of the next four sets the shape of the object's `Collider`, and adds a default collider if it has none.

/// The convex hull of `points` and of the vertices of `mesh`. With neither, it is that of the object's `Model`.
struct HullShape {
  /// Both are in the object's local space.
  std::vector<Vec3> points = {};
  Asset<Mesh> mesh = {};
};
THRONG_DESCRIBE(HullShape, "throng.HullShape", points, mesh);

/// A triangle mesh collider. Without `mesh`, it uses the object's `Model`.
struct MeshShape {
  /// The mesh is in the object's local space.
  Asset<Mesh> mesh = {};
};
THRONG_DESCRIBE(MeshShape, "throng.MeshShape", mesh);

/// A compound of several convex shapes.
struct CompoundShape {
  /// One shape of the compound. If it has points or a mesh, it is their convex hull.
  struct Part {
    /// The kind and the size mean what they do in `Shape`.
    ShapeKind kind = ShapeKind::box;
    Vec3 size{1};

    /// The points of a hull, in the part's local space.
    std::vector<Vec3> points = {};
    Asset<Mesh> mesh = {};

    /// The part's pose in the object's local space.
    Vec3 position{0};
    Quat rotation{1, Vec3(0)};
  };

  /// There can be up to `max_compound_parts` parts.
  std::vector<Part> parts = {};
};
THRONG_DESCRIBE(CompoundShape::Part, "throng.CompoundPart", kind, size, points, mesh, position, rotation);
THRONG_DESCRIBE(CompoundShape, "throng.CompoundShape", parts);

/// Terrain. It also gives the object a `HeightField`, and if the object has a `Model` with no mesh, the field's mesh.
struct HeightFieldShape {
  /// The samples in metres: a row for each z, with a height for each x. There are at least two rows of two.
  std::vector<std::vector<float>> heights = {};

  /// The x and z of each cell that is a hole.
  std::vector<Int2> holes = {};

  // See `HeightFieldOptions`.
  float cell_size = HeightFieldOptions().cell_size;
  float thickness = HeightFieldOptions().thickness;
};
THRONG_DESCRIBE(HeightFieldShape, "throng.HeightFieldShape", heights, holes, cell_size, thickness);

/// Adds the bakers for these components. They also give every physical object its transforms, and fail the bake for
/// anything that would be a `PhysicsFault`.
void add_physics_bakers(Bakers& bakers);

}  // namespace throng
