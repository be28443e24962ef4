// Penetration, drift and joint gaps, from the poses that an engine reports.
#include "quality.hpp"

#include <throng/jobs/scheduler.hpp>
#include <throng/physics/inspect.hpp>

#include "throng_engine.hpp"

#include <algorithm>

namespace bench::physics {
namespace {

using namespace throng;

RigidTransform current_pose(const Engine& engine, const Scene& scene, std::uint32_t index) {
  return scene.bodies[index].motion == Motion::fixed ? scene.bodies[index].pose : engine.pose(index);
}

}  // namespace

float deepest_penetration(const Engine& engine, const Scene& scene) {
  Scene posed = scene;
  for (std::uint32_t index = 0; SceneBody & body : posed.bodies) {
    body.pose = current_pose(engine, scene, index++);
    // Only awake bodies have contacts. Characters are to be measured, and sleepers are not.
    if (body.motion == Motion::character) body.motion = Motion::awake;
    if (body.motion == Motion::asleep) body.motion = Motion::fixed;
  }
  // The joints only keep their two ends from colliding.
  for (SceneJoint& joint : posed.joints) joint.anchor = posed.bodies[joint.body].pose.position;
  Scheduler scheduler({.threads = 1});
  ThrongEngine judge(posed, scheduler);
  judge.step_by(1e-5F);
  return physics_stats(judge.world()).penetration;
}

float furthest_drift(const Engine& engine, const Scene& scene) {
  float drift = 0;
  for (std::uint32_t index = 0; const SceneBody& body : scene.bodies) {
    const Vec3 moved = current_pose(engine, scene, index++).position - body.pose.position;
    drift = std::max(drift, glm::length(moved * Vec3(1, 0, 1)));
  }
  return drift;
}

float widest_joint_gap(const Engine& engine, const Scene& scene) {
  float gap = 0;
  for (const SceneJoint& joint : scene.joints) {
    const auto anchor_on = [&](std::uint32_t index) {
      if (index == no_body) return joint.anchor;
      const Vec3 local = scene.bodies[index].pose.inverse().transform_point(joint.anchor);
      return current_pose(engine, scene, index).transform_point(local);
    };
    gap = std::max(gap, glm::distance(anchor_on(joint.body), anchor_on(joint.other)));
  }
  return gap;
}

std::uint32_t count_lost_bodies(const Engine& engine, const Scene& scene) {
  // No scene has ground as low as this.
  constexpr float lowest = -3;
  std::uint32_t lost = 0;
  for (std::uint32_t index = 0; index < scene.bodies.size(); ++index) {
    if (!(current_pose(engine, scene, index).position.y > lowest)) ++lost;
  }
  return lost;
}

}  // namespace bench::physics
