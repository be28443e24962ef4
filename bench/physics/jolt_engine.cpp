// Runs a scene in Jolt Physics. It uses the interfaces that take no locks, inserts the bodies as one batch, and
// optimises the broad phase before the first step.
#include <throng/physics/body.hpp>
#include <throng/physics/step.hpp>

#include "../harness.hpp"
#include "peers.hpp"

// Jolt's other headers need this one first.
#include <Jolt/Jolt.h>
// These are the rest.
#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Character/CharacterVirtual.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/ShapeCast.h>
#include <Jolt/Physics/Constraints/HingeConstraint.h>
#include <Jolt/Physics/Constraints/PointConstraint.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/Physics/StateRecorder.h>
#include <Jolt/RegisterTypes.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>

namespace bench::physics {
namespace {

JPH::Vec3 to_jolt(throng::Vec3 v) { return {v.x, v.y, v.z}; }
JPH::Quat to_jolt(const throng::Quat& q) { return JPH::Quat(q.x, q.y, q.z, q.w).Normalized(); }

throng::RigidTransform from_jolt(JPH::Vec3 position, JPH::Quat rotation) {
  return {{position.GetX(), position.GetY(), position.GetZ()},
          {rotation.GetW(), rotation.GetX(), rotation.GetY(), rotation.GetZ()}};
}

JPH::ShapeRefC jolt_mesh(const SceneShape& shape) {
  JPH::VertexList vertices;
  for (const throng::Vec3 point : shape.points) vertices.emplace_back(point.x, point.y, point.z);
  JPH::IndexedTriangleList triangles;
  for (std::size_t i = 0; i < shape.indices.size(); i += 3)
    triangles.emplace_back(shape.indices[i], shape.indices[i + 1], shape.indices[i + 2], 0U);
  return JPH::MeshShapeSettings(std::move(vertices), std::move(triangles)).Create().Get();
}

/// Jolt rounds the edges of boxes and hulls by `convex_radius`.
JPH::ShapeRefC jolt_shape(const SceneShape& shape, float convex_radius) {
  const throng::Vec3 half = shape.shape.size / 2.0F;
  switch (shape.shape.kind) {
    case throng::ShapeKind::box: return new JPH::BoxShape(to_jolt(half), convex_radius);
    case throng::ShapeKind::sphere: return new JPH::SphereShape(half.x);
    case throng::ShapeKind::capsule: return new JPH::CapsuleShape(half.y - half.x, half.x);
    case throng::ShapeKind::mesh: return jolt_mesh(shape);
    default: break;
  }
  JPH::Array<JPH::Vec3> points;
  for (const throng::Vec3 point : shape.points) points.push_back(to_jolt(point));
  return JPH::ConvexHullShapeSettings(points, convex_radius).Create().Get();
}

constexpr JPH::ObjectLayer static_layer = 0;
constexpr JPH::ObjectLayer moving_layer = 1;

/// Gives static and moving bodies a tree each, as Jolt's manual advises.
struct Layers final : JPH::BroadPhaseLayerInterface, JPH::ObjectVsBroadPhaseLayerFilter, JPH::ObjectLayerPairFilter {
  [[nodiscard]] JPH::uint GetNumBroadPhaseLayers() const override { return 2; }
  [[nodiscard]] JPH::BroadPhaseLayer GetBroadPhaseLayer(JPH::ObjectLayer layer) const override {
    return JPH::BroadPhaseLayer(static_cast<JPH::uint8>(layer));
  }
  [[nodiscard]] bool ShouldCollide(JPH::ObjectLayer layer, JPH::BroadPhaseLayer tree) const override {
    return ShouldCollide(layer, JPH::ObjectLayer{tree.GetValue()});
  }
  [[nodiscard]] bool ShouldCollide(JPH::ObjectLayer one, JPH::ObjectLayer other) const override {
    return one == moving_layer || other == moving_layer;
  }
};

/// Keeps the two ends of each joint from colliding. A body's subgroup is its index in the scene.
class JointFilter final : public JPH::GroupFilter {
 public:
  explicit JointFilter(const Scene& scene) : others_(scene.bodies.size()) {
    for (const SceneJoint& joint : scene.joints) others_[joint.body].push_back(joint.other);
  }

  [[nodiscard]] bool CanCollide(const JPH::CollisionGroup& one, const JPH::CollisionGroup& other) const override {
    return !joins(one.GetSubGroupID(), other.GetSubGroupID()) && !joins(other.GetSubGroupID(), one.GetSubGroupID());
  }

 private:
  [[nodiscard]] bool joins(std::uint32_t body, std::uint32_t other) const {
    return std::ranges::count(others_[body], other) != 0;
  }

  std::vector<std::vector<std::uint32_t>> others_;
};

/// Records into one reused buffer, which is faster than the string stream of Jolt's own recorder.
class BufferRecorder final : public JPH::StateRecorder {
 public:
  void clear() { written_ = read_ = 0; }

  void WriteBytes(const void* data, std::size_t size) override {
    if (written_ + size > bytes_.size()) bytes_.resize(2 * (written_ + size));
    std::memcpy(bytes_.data() + std::exchange(written_, written_ + size), data, size);
  }
  void ReadBytes(void* data, std::size_t size) override {
    std::memcpy(data, bytes_.data() + std::exchange(read_, read_ + size), size);
  }
  [[nodiscard]] bool IsEOF() const override { return read_ > written_; }
  [[nodiscard]] bool IsFailed() const override { return false; }

 private:
  std::vector<std::byte> bytes_;
  std::size_t written_ = 0;
  std::size_t read_ = 0;
};

/// Leaves static bodies out of a saved state, as a game whose level never changes would.
struct MovingBodiesOnly final : JPH::StateRecorderFilter {
  [[nodiscard]] bool ShouldSaveBody(const JPH::Body& body) const override { return !body.IsStatic(); }
};

/// Counts the bodies that are hit, and leaves each at its first hit.
struct BodyCounter final : JPH::CollideShapeCollector {
  void AddHit(const JPH::CollideShapeResult& /*hit*/) override {
    ++count;
    ForceEarlyOut();
  }
  void OnBodyEnd() override { ResetEarlyOutFraction(); }

  std::uint32_t count = 0;
};

class JoltEngine final : public Engine {
 public:
  explicit JoltEngine(const Scene& scene) : scene_(&scene) {
    const auto count = [&](Motion motion) {
      return static_cast<JPH::uint>(std::ranges::count(scene.bodies, motion, &SceneBody::motion));
    };
    constexpr JPH::uint spare = 4096;
    const JPH::uint max_pairs = 12 * count(Motion::awake) + spare;
    system_.Init(static_cast<JPH::uint>(scene.bodies.size()) + spare, 0, max_pairs, max_pairs, layers_, layers_,
                 layers_);
    system_.SetGravity(to_jolt(throng::PhysicsSettings().gravity));
    JPH::PhysicsSettings settings;
    settings.mAllowSleeping = count(Motion::asleep) != 0;
    system_.SetPhysicsSettings(settings);

    // Queries need sharp edges to give the same answers as the other engines.
    const float convex_radius = is_query(scene.work) ? 0 : JPH::cDefaultConvexRadius;
    for (const SceneShape& shape : scene.shapes) shapes_.push_back(jolt_shape(shape, convex_radius));
    if (!scene.joints.empty()) joint_filter_ = new JointFilter(scene);
    add_bodies();
    for (const SceneJoint& joint : scene.joints) add_joint(joint);
    system_.OptimizeBroadPhase();
    overlap_settings_.mActiveEdgeMode = JPH::EActiveEdgeMode::CollideWithAll;
    sweep_settings_.mActiveEdgeMode = JPH::EActiveEdgeMode::CollideWithAll;
  }

  void step() override {
    const JPH::EPhysicsUpdateError error = system_.Update(step_seconds, 1, &allocator_, &jobs_);
    require_agreement(error == JPH::EPhysicsUpdateError::None, "the contacts, because Jolt's buffers are too small");
    for (const JPH::Ref<JPH::CharacterVirtual>& character : characters_) {
      if (character == nullptr) continue;
      character->ExtendedUpdate(step_seconds, system_.GetGravity(), {},
                                system_.GetDefaultBroadPhaseLayerFilter(moving_layer),
                                system_.GetDefaultLayerFilter(moving_layer), {}, {}, allocator_);
    }
  }

  void save_and_restore() override {
    const MovingBodiesOnly filter;
    const auto save = [&] {
      BufferRecorder& recorder = recorders_[saves_++ % 2];
      recorder.clear();
      system_.SaveState(recorder, JPH::EStateRecorderState::All, &filter);
    };
    if (saves_ == 0) save();
    save();
    require_agreement(system_.RestoreState(recorders_[saves_ % 2]),
                      "the rollback, because Jolt could not restore its state");
  }

  void add_static(std::uint32_t index, const SceneBody& body) override {
    if (index == bodies_.size()) bodies_.emplace_back();
    bodies_[index] = create_body(index, body);
    interface().AddBody(bodies_[index]->GetID(), JPH::EActivation::DontActivate);
  }

  void move_static(std::uint32_t index, throng::Vec3 position) override {
    interface().SetPosition(bodies_[index]->GetID(), to_jolt(position), JPH::EActivation::DontActivate);
  }

  void remove_static(std::uint32_t index) override {
    const JPH::BodyID id = std::exchange(bodies_[index], nullptr)->GetID();
    interface().RemoveBody(id);
    interface().DestroyBody(id);
  }

  void wake(std::uint32_t index) override { interface().ActivateBody(bodies_[index]->GetID()); }

  void walk(std::uint32_t index, throng::Vec3 velocity) override {
    JPH::CharacterVirtual& character = *characters_[index];
    const bool is_grounded = character.GetGroundState() == JPH::CharacterBase::EGroundState::OnGround;
    velocity.y = is_grounded ? 0 : character.GetLinearVelocity().GetY();
    character.SetLinearVelocity(to_jolt(velocity) + system_.GetGravity() * step_seconds);
  }

  float cast_ray(const throng::Ray& ray) override {
    JPH::RayCastResult hit;
    const bool found = queries().CastRay({to_jolt(ray.origin), to_jolt(ray.direction * ray_length)}, hit);
    return found ? hit.mFraction * ray_length : throng::unlimited;
  }

  float sweep_sphere(const throng::Ray& ray) override {
    const JPH::RShapeCast cast(swept_sphere_, JPH::Vec3::sOne(), JPH::RMat44::sTranslation(to_jolt(ray.origin)),
                               to_jolt(ray.direction * sweep_length));
    JPH::ClosestHitCollisionCollector<JPH::CastShapeCollector> closest;
    queries().CastShape(cast, sweep_settings_, to_jolt(ray.origin), closest);
    return closest.HadHit() ? closest.mHit.mFraction * sweep_length : throng::unlimited;
  }

  std::uint32_t count_overlaps(throng::Vec3 centre) override {
    BodyCounter counter;
    queries().CollideShape(overlap_sphere_, JPH::Vec3::sOne(), JPH::RMat44::sTranslation(to_jolt(centre)),
                           overlap_settings_, to_jolt(centre), counter);
    return counter.count;
  }

  [[nodiscard]] throng::RigidTransform pose(std::uint32_t index) const override {
    if (const JPH::Body* body = bodies_[index]) return from_jolt(body->GetPosition(), body->GetRotation());
    return from_jolt(characters_[index]->GetPosition(), characters_[index]->GetRotation());
  }

 private:
  JPH::BodyInterface& interface() { return system_.GetBodyInterfaceNoLock(); }
  [[nodiscard]] const JPH::NarrowPhaseQuery& queries() const { return system_.GetNarrowPhaseQueryNoLock(); }

  JPH::Body* create_body(std::uint32_t index, const SceneBody& body) {
    const bool is_static = body.motion == Motion::fixed;
    JPH::BodyCreationSettings settings(shapes_[body.shape], to_jolt(body.pose.position), to_jolt(body.pose.rotation),
                                       is_static ? JPH::EMotionType::Static : JPH::EMotionType::Dynamic,
                                       is_static ? static_layer : moving_layer);
    settings.mFriction = throng::Collider().friction;
    settings.mAllowSleeping = body.motion == Motion::asleep;
    if (joint_filter_ != nullptr) settings.mCollisionGroup = JPH::CollisionGroup(joint_filter_, 0, index);
    return interface().CreateBody(settings);
  }

  void add_character(std::uint32_t index, const SceneBody& body) {
    JPH::CharacterVirtualSettings settings;
    settings.mShape = shapes_[body.shape];
    characters_.resize(index + 1);
    characters_[index] =
        new JPH::CharacterVirtual(&settings, to_jolt(body.pose.position), JPH::Quat::sIdentity(), &system_);
  }

  void add_bodies() {
    std::vector<JPH::BodyID> active;
    std::vector<JPH::BodyID> inactive;
    bodies_.resize(scene_->bodies.size());
    for (std::uint32_t index = 0; index < bodies_.size(); ++index) {
      const SceneBody& body = scene_->bodies[index];
      if (body.motion == Motion::character) {
        add_character(index, body);
      } else {
        bodies_[index] = create_body(index, body);
        (body.motion == Motion::awake ? active : inactive).push_back(bodies_[index]->GetID());
      }
    }
    add_batch(active, JPH::EActivation::Activate);
    add_batch(inactive, JPH::EActivation::DontActivate);
  }

  void add_batch(std::vector<JPH::BodyID>& ids, JPH::EActivation activation) {
    if (ids.empty()) return;
    const auto count = static_cast<int>(ids.size());
    interface().AddBodiesFinalize(ids.data(), count, interface().AddBodiesPrepare(ids.data(), count), activation);
  }

  void add_joint(const SceneJoint& joint) {
    JPH::Body& other = joint.other == no_body ? JPH::Body::sFixedToWorld : *bodies_[joint.other];
    if (joint.kind == throng::JointKind::ball) {
      JPH::PointConstraintSettings ball;
      ball.mPoint1 = ball.mPoint2 = to_jolt(joint.anchor);
      system_.AddConstraint(ball.Create(other, *bodies_[joint.body]));
      return;
    }
    JPH::HingeConstraintSettings hinge;
    hinge.mPoint1 = hinge.mPoint2 = to_jolt(joint.anchor);
    hinge.mHingeAxis1 = hinge.mHingeAxis2 = to_jolt(joint.axis).Normalized();
    hinge.mNormalAxis1 = hinge.mNormalAxis2 = hinge.mHingeAxis1.GetNormalizedPerpendicular();
    if (joint.max_angle > 0) {
      hinge.mLimitsMin = 0;
      hinge.mLimitsMax = joint.max_angle;
    }
    system_.AddConstraint(hinge.Create(other, *bodies_[joint.body]));
  }

  const Scene* scene_;
  Layers layers_;
  JPH::TempAllocatorImpl allocator_{256U << 20U};
  JPH::JobSystemSingleThreaded jobs_{JPH::cMaxPhysicsJobs};
  JPH::PhysicsSystem system_;
  JPH::Ref<JPH::GroupFilter> joint_filter_;
  std::vector<JPH::ShapeRefC> shapes_;
  std::array<BufferRecorder, 2> recorders_;
  std::size_t saves_ = 0;

  /// Both are indexed as the scene's bodies are, and are null where the other has the body.
  std::vector<JPH::Body*> bodies_;
  std::vector<JPH::Ref<JPH::CharacterVirtual>> characters_;

  JPH::ShapeRefC swept_sphere_ = new JPH::SphereShape(sweep_radius);
  JPH::ShapeRefC overlap_sphere_ = new JPH::SphereShape(overlap_radius);
  JPH::ShapeCastSettings sweep_settings_;
  JPH::CollideShapeSettings overlap_settings_;
};

}  // namespace

std::unique_ptr<Engine> make_jolt_engine(const Scene& scene) {
  if (JPH::Factory::sInstance == nullptr) {
    JPH::RegisterDefaultAllocator();
    JPH::Factory::sInstance = new JPH::Factory();
    JPH::RegisterTypes();
  }
  return std::make_unique<JoltEngine>(scene);
}

}  // namespace bench::physics
