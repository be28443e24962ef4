// Runs a scene in Box3D, with the four substeps that its manual recommends. The static tree is rebuilt once, before the
// first step.
#include <throng/physics/body.hpp>
#include <throng/physics/step.hpp>

#include "peers.hpp"

#include <box3d/box3d.h>

#include <algorithm>
#include <memory>
#include <vector>

namespace bench::physics {
namespace {

b3Vec3 to_box3d(throng::Vec3 v) { return {v.x, v.y, v.z}; }
b3Quat to_box3d(const throng::Quat& q) { return b3NormalizeQuat({{q.x, q.y, q.z}, q.w}); }

/// Owns the hull or the mesh of one of the scene's shapes. Other kinds of shape have neither.
struct Box3dGeometry {
  explicit Box3dGeometry(const SceneShape& shape) {
    std::vector<b3Vec3> points;
    points.reserve(shape.points.size());
    for (const throng::Vec3 point : shape.points) points.push_back(to_box3d(point));
    const auto count = static_cast<int>(points.size());
    if (shape.shape.kind == throng::ShapeKind::hull) hull.reset(b3CreateHull(points.data(), count, count));
    if (shape.shape.kind != throng::ShapeKind::mesh) return;
    std::vector<std::int32_t> indices(shape.indices.begin(), shape.indices.end());
    b3MeshDef definition{};
    definition.vertices = points.data();
    definition.vertexCount = count;
    definition.indices = indices.data();
    definition.triangleCount = static_cast<int>(indices.size() / 3);
    definition.identifyEdges = true;
    mesh.reset(b3CreateMesh(&definition, nullptr, 0));
  }

  std::unique_ptr<b3HullData, void (*)(b3HullData*)> hull{nullptr, b3DestroyHull};
  std::unique_ptr<b3MeshData, void (*)(b3MeshData*)> mesh{nullptr, b3DestroyMesh};
};

class Box3dEngine final : public Engine {
 public:
  explicit Box3dEngine(const Scene& scene) : scene_(&scene) {
    b3WorldDef world = b3DefaultWorldDef();
    world.gravity = to_box3d(throng::PhysicsSettings().gravity);
    world.enableSleep = std::ranges::count(scene.bodies, Motion::asleep, &SceneBody::motion) != 0;
    world.workerCount = 1;
    world_ = b3CreateWorld(&world);
    for (const SceneShape& shape : scene.shapes) geometry_.emplace_back(shape);
    for (const SceneBody& body : scene.bodies) bodies_.push_back(create_body(body));
    const b3BodyDef ground = b3DefaultBodyDef();
    ground_ = b3CreateBody(world_, &ground);
    for (const SceneJoint& joint : scene.joints) add_joint(joint);
    b3World_RebuildStaticTree(world_);
  }

  ~Box3dEngine() override { b3DestroyWorld(world_); }
  Box3dEngine(const Box3dEngine&) = delete;
  Box3dEngine& operator=(const Box3dEngine&) = delete;

  void step() override { b3World_Step(world_, step_seconds, 4); }

  // Box3D has no rollback, and only the parts of a character controller, so it is never asked for these.
  void save_and_restore() override {}
  void walk(std::uint32_t /*index*/, throng::Vec3 /*velocity*/) override {}

  void add_static(std::uint32_t index, const SceneBody& body) override {
    if (index == bodies_.size()) bodies_.emplace_back();
    bodies_[index] = create_body(body);
  }

  void move_static(std::uint32_t index, throng::Vec3 position) override {
    b3Body_SetTransform(bodies_[index], to_box3d(position), b3Body_GetRotation(bodies_[index]));
  }

  void remove_static(std::uint32_t index) override { b3DestroyBody(bodies_[index]); }

  void wake(std::uint32_t index) override { b3Body_SetAwake(bodies_[index], true); }

  float cast_ray(const throng::Ray& ray) override {
    const b3RayResult result =
        b3World_CastRayClosest(world_, to_box3d(ray.origin), to_box3d(ray.direction * ray_length), filter_);
    return result.hit ? result.fraction * ray_length : throng::unlimited;
  }

  float sweep_sphere(const throng::Ray& ray) override {
    const auto keep_closest = [](b3ShapeId, b3Pos, b3Vec3, float fraction, std::uint64_t, int, int, void* context) {
      float& closest = *static_cast<float*>(context);
      return closest = std::min(closest, fraction);
    };
    const b3ShapeProxy sphere{&b3Vec3_zero, 1, sweep_radius};
    float fraction = throng::unlimited;
    b3World_CastShape(world_, to_box3d(ray.origin), &sphere, to_box3d(ray.direction * sweep_length), filter_,
                      keep_closest, &fraction);
    return fraction * sweep_length;
  }

  std::uint32_t count_overlaps(throng::Vec3 centre) override {
    const auto count_one = [](b3ShapeId, void* context) {
      ++*static_cast<std::uint32_t*>(context);
      return true;
    };
    const b3ShapeProxy sphere{&b3Vec3_zero, 1, overlap_radius};
    std::uint32_t count = 0;
    b3World_OverlapShape(world_, to_box3d(centre), &sphere, filter_, count_one, &count);
    return count;
  }

  [[nodiscard]] throng::RigidTransform pose(std::uint32_t index) const override {
    const auto [p, q] = b3Body_GetTransform(bodies_[index]);
    return {{p.x, p.y, p.z}, {q.s, q.v.x, q.v.y, q.v.z}};
  }

 private:
  b3BodyId create_body(const SceneBody& body) {
    b3BodyDef definition = b3DefaultBodyDef();
    definition.type = body.motion == Motion::fixed ? b3_staticBody : b3_dynamicBody;
    definition.position = to_box3d(body.pose.position);
    definition.rotation = to_box3d(body.pose.rotation);
    definition.enableSleep = body.motion == Motion::asleep;
    definition.isAwake = body.motion == Motion::awake;
    const b3BodyId id = b3CreateBody(world_, &definition);
    add_shape(id, body.shape);
    return id;
  }

  void add_shape(b3BodyId body, std::uint32_t index) {
    b3ShapeDef definition = b3DefaultShapeDef();
    definition.density = throng::Collider().density;
    definition.baseMaterial.friction = throng::Collider().friction;
    const throng::Shape& shape = scene_->shapes[index].shape;
    const throng::Vec3 half = shape.size / 2.0F;
    if (shape.kind == throng::ShapeKind::box) {
      const b3BoxHull box = b3MakeBoxHull(half.x, half.y, half.z);
      b3CreateHullShape(body, &definition, &box.base);
    } else if (shape.kind == throng::ShapeKind::sphere) {
      const b3Sphere sphere{b3Vec3_zero, half.x};
      b3CreateSphereShape(body, &definition, &sphere);
    } else if (shape.kind == throng::ShapeKind::capsule) {
      const b3Capsule capsule{{0, half.x - half.y, 0}, {0, half.y - half.x, 0}, half.x};
      b3CreateCapsuleShape(body, &definition, &capsule);
    } else if (shape.kind == throng::ShapeKind::hull) {
      b3CreateHullShape(body, &definition, geometry_[index].hull.get());
    } else {
      b3CreateMeshShape(body, &definition, geometry_[index].mesh.get(), {1, 1, 1});
    }
  }

  /// Sets the two ends of a joint. A hinge turns about the z axis of their frames.
  void set_ends(b3JointDef& definition, const SceneJoint& joint) const {
    const b3Transform frame{to_box3d(joint.anchor),
                            b3ComputeQuatBetweenUnitVectors(b3Vec3_axisZ, b3Normalize(to_box3d(joint.axis)))};
    definition.bodyIdA = joint.other == no_body ? ground_ : bodies_[joint.other];
    definition.bodyIdB = bodies_[joint.body];
    definition.localFrameA = b3InvMulTransforms(b3Body_GetTransform(definition.bodyIdA), frame);
    definition.localFrameB = b3InvMulTransforms(b3Body_GetTransform(definition.bodyIdB), frame);
  }

  void add_joint(const SceneJoint& joint) {
    if (joint.kind == throng::JointKind::ball) {
      b3SphericalJointDef ball = b3DefaultSphericalJointDef();
      set_ends(ball.base, joint);
      b3CreateSphericalJoint(world_, &ball);
      return;
    }
    b3RevoluteJointDef hinge = b3DefaultRevoluteJointDef();
    set_ends(hinge.base, joint);
    hinge.enableLimit = joint.max_angle > 0;
    hinge.lowerAngle = 0;
    hinge.upperAngle = joint.max_angle;
    b3CreateRevoluteJoint(world_, &hinge);
  }

  const Scene* scene_;
  b3WorldId world_{};
  std::vector<Box3dGeometry> geometry_;
  std::vector<b3BodyId> bodies_;

  /// A static body without a shape, which stands for the world in joints.
  b3BodyId ground_{};
  b3QueryFilter filter_ = b3DefaultQueryFilter();
};

}  // namespace

std::unique_ptr<Engine> make_box3d_engine(const Scene& scene) { return std::make_unique<Box3dEngine>(scene); }

}  // namespace bench::physics
