// Spawns a scene as entities, and maps each kind of work to Throng's API.
#include "throng_engine.hpp"

#include <throng/physics.hpp>
#include <throng/transform/transform.hpp>

#include <algorithm>

namespace bench::physics {

using namespace throng;

ThrongEngine::ThrongEngine(const Scene& scene, Scheduler& scheduler) : scene_(&scene), world_(scheduler) {
  const bool has_sleepers = std::ranges::count(scene.bodies, Motion::asleep, &SceneBody::motion) != 0;
  world_.set_resource(PhysicsSettings{.can_sleep = has_sleepers});
  add_physics(schedule_);
  for (const SceneBody& body : scene.bodies) entities_.push_back(spawn(body));
  for (const SceneJoint& joint : scene.joints) spawn(joint);
  index_ = &index_colliders(world_);
  if (has_sleepers) put_sleepers_to_sleep();
}

Entity ThrongEngine::spawn(const SceneBody& body) {
  const Collider collider{scene_->shapes[body.shape].shape};
  const LocalTransform transform{body.pose.position, body.pose.rotation};
  if (body.motion == Motion::fixed) return world_.spawn(collider, transform);
  if (body.motion == Motion::character) return world_.spawn(collider, transform, Character{});
  return world_.spawn(collider, transform, RigidBody{.can_sleep = body.motion == Motion::asleep});
}

void ThrongEngine::spawn(const SceneJoint& joint) {
  const RigidTransform to_body = scene_->bodies[joint.body].pose.inverse();
  world_.spawn(Joint{.kind = joint.kind,
                     .body = entities_[joint.body],
                     .other = joint.other == no_body ? Entity() : entities_[joint.other],
                     .anchor = to_body.transform_point(joint.anchor),
                     .axis = to_body.transform_direction(joint.axis),
                     .lower = joint.max_angle > 0 ? 0 : -unlimited,
                     .upper = joint.max_angle > 0 ? joint.max_angle : unlimited});
}

void ThrongEngine::put_sleepers_to_sleep() {
  // A short sleep time saves half a second of steps in which all of them are awake.
  world_.resource<PhysicsSettings>().sleep_time = step_seconds;
  for (int i = 0; i < 4; ++i) step();
  world_.resource<PhysicsSettings>().sleep_time = PhysicsSettings().sleep_time;
  step();
}

void ThrongEngine::save_and_restore() {
  const Snapshot snapshot = world_.snapshot();
  world_.restore(last_snapshot_ ? last_snapshot_ : snapshot);
  last_snapshot_ = snapshot;
}

void ThrongEngine::add_static(std::uint32_t index, const SceneBody& body) {
  if (index == entities_.size()) entities_.emplace_back();
  entities_[index] = spawn(body);
}

void ThrongEngine::move_static(std::uint32_t index, Vec3 position) {
  world_.get<LocalTransform>(entities_[index]).position = position;
}

void ThrongEngine::remove_static(std::uint32_t index) { world_.destroy(entities_[index]); }

void ThrongEngine::wake(std::uint32_t index) { world_.get<RigidBody>(entities_[index]).wake(); }

void ThrongEngine::walk(std::uint32_t index, Vec3 velocity) { world_.get<Character>(entities_[index]).walk = velocity; }

float ThrongEngine::cast_ray(const Ray& ray) { return index_->cast(RayCast{ray, ray_length}).time; }

float ThrongEngine::sweep_sphere(const Ray& ray) {
  sweep_.start.position = ray.origin;
  sweep_.direction = ray.direction;
  return index_->sweep(sweep_).time;
}

std::uint32_t ThrongEngine::count_overlaps(Vec3 centre) {
  overlap_.placement.position = centre;
  index_->all_overlapping(overlap_, overlapping_);
  return static_cast<std::uint32_t>(overlapping_.size());
}

RigidTransform ThrongEngine::pose(std::uint32_t index) const {
  const auto& transform = world_.get<LocalTransform>(entities_[index]);
  return {transform.position, transform.rotation};
}

}  // namespace bench::physics
