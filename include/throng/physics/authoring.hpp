// Physics in scenes. A `Collider`, `RigidBody`, `Joint` or `Character` is written as it is.
#pragma once

#include <throng/ecs/describe.hpp>
#include <throng/physics/shape.hpp>
#include <throng/scene/bakers.hpp>
#include <throng/scene/mesh.hpp>

#include <vector>

namespace throng {

// Each of the next three gives an object's `Collider` its shape. An object without one gets the default.

/// The hull of the points and of the mesh's vertices, or with neither, of the object's `Model`.
struct HullShape {
  std::vector<Vec3> points = {};
  Asset<Mesh> mesh = {};
};
THRONG_DESCRIBE(HullShape, "throng.HullShape", points, mesh);

/// The mesh's triangles, or without one, those of the object's `Model`.
struct MeshShape {
  Asset<Mesh> mesh = {};
};
THRONG_DESCRIBE(MeshShape, "throng.MeshShape", mesh);

struct CompoundShape {
  /// With points or a mesh, it is their hull.
  struct Part {
    ShapeKind kind = ShapeKind::box;
    Vec3 size{1};
    std::vector<Vec3> points = {};
    Asset<Mesh> mesh = {};
    Vec3 position{0};
    Quat rotation{1, Vec3(0)};
  };

  std::vector<Part> parts = {};
};
THRONG_DESCRIBE(CompoundShape::Part, "throng.CompoundPart", kind, size, points, mesh, position, rotation);
THRONG_DESCRIBE(CompoundShape, "throng.CompoundShape", parts);

/// Adds what bakes those, gives physical objects their transforms, and fails the bake for any `PhysicsFault`.
void add_physics_bakers(Bakers& bakers);

}  // namespace throng
