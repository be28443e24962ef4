// Loads and stores the awake bodies, and gives the animated ones their velocities.
#include "physics/body_motion.hpp"

#include <throng/core/trig.hpp>

#include "core/internal/assert.hpp"
#include "physics/carried_colliders.hpp"
#include "physics/solver_state.hpp"

#include <algorithm>
#include <atomic>

namespace throng::detail::physics {
namespace {

/// Calls `visit(index)` in parallel for each body index.
template <class Visit>
void for_each_body(const StepContext& step, std::string_view name, const Visit& visit) {
  step.scheduler.run_parallel({.name = name, .count = step.workspace.bodies.size(), .batch = 128},
                              [&](IndexRange range) {
                                for (std::size_t index = range.begin; index < range.end; ++index) visit(index);
                              });
}

/// The pose to which an animated body's transform sends it.
RigidTransform target_of(const Proxy& proxy, const ColliderLookups& lookups) {
  const LocalTransform placement = lookups.world_placement(proxy.entity);
  return {placement.position, placement.rotation};
}

/// The logarithmic map: returns the axis of the shortest form of a rotation, times its angle in radians.
Vec3 rotation_vector_of(const Quat& rotation) {
  const Vec3 axis = vector_part(rotation) * (rotation.w < 0 ? -1.0F : 1.0F);
  return normalize_or(axis, Vec3(0)) * (2 * trig::atan2(length(axis), std::abs(rotation.w)));
}

/// Takes an animated body's proxy back to its last pose, and gives the body the velocities that bring it to its target
/// in this step. If it has no last pose, or would pass the speed limits, it starts at its target and stands still.
void start_animated_body(const StepContext& step, Proxy& proxy) {
  RigidBody& body = step.bodies.get(proxy.entity);
  const RigidTransform target = target_of(proxy, step.colliders.lookups);
  const RigidTransform last = solver_state_of(body).last_pose;
  body.velocity = body.angular_velocity = Vec3(0);
  if (!is_rotation(last.rotation) || (last.position == target.position && last.rotation == target.rotation)) return;

  const RigidTransform from{last.position, normalized(last.rotation)};
  const RigidTransform to{target.position, normalized(target.rotation)};
  const Vec3 velocity =
      (to.transform_point(proxy.local_centre_of_mass) - from.transform_point(proxy.local_centre_of_mass)) /
      step.parameters.duration;
  const Vec3 spin = from.rotation == to.rotation
                        ? Vec3(0)
                        : rotation_vector_of(to.rotation * conjugate(from.rotation)) / step.parameters.duration;
  if (!in_range(length(velocity), 0, max_body_speed) || !in_range(length(spin), 0, max_body_spin)) return;
  body.velocity = velocity;
  body.angular_velocity = spin;
  proxy.move_to(last);
}

/// Advances a body's sleep timer, and returns whether it has rested long enough to sleep.
bool update_rest_time(RigidBody& body, const SolverBody& solver_body, const Proxy& proxy, float travel,
                      const StepParameters& parameters) {
  float& rest_time = solver_state_of(body).rest_time;
  if (!parameters.can_sleep || !body.can_sleep) {
    rest_time = 0;
    return false;
  }
  const float speed =
      std::max(length(body.velocity) + length(body.angular_velocity) * proxy.max_extent, travel / parameters.duration);

  // A body that has just begun to fall is slow too, but must not count as resting.
  const bool is_accelerating = dot(body.velocity - solver_body.velocity, solver_body.acceleration) >
                               0.1F * length_squared(solver_body.acceleration) * parameters.duration;
  const bool rests =
      !is_accelerating && speed <= (proxy.motion_type == MotionType::dynamic ? parameters.sleep_speed : 0);
  rest_time = rests && rest_time >= 0 ? rest_time + parameters.duration : 0;
  return rests && rest_time >= parameters.sleep_time;
}

void set_local_pose(const StepContext& step, Entity entity, const RigidTransform& pose) {
  LocalTransform& local = step.transforms.get(entity);
  local.position = pose.position;
  local.rotation = pose.rotation;
}

/// Writes the local transforms of the bodies with parents. A kinematic one keeps the motion of its ancestors on top of
/// its own. A dynamic one must not inherit it, so it is placed after all of its ancestors have been.
void store_poses_of_children(const StepContext& step) {
  Workspace& workspace = step.workspace;
  const ColliderLookups& lookups = step.colliders.lookups;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> nested;
  for (std::uint32_t index = 0; index < workspace.pose_updates.size(); ++index) {
    if (workspace.pose_updates[index] == PoseUpdate::none || workspace.pose_updates[index] == PoseUpdate::root)
      continue;
    workspace.table.mark_written(workspace.bodies[index].slot);
    if (workspace.pose_updates[index] == PoseUpdate::nested)
      nested.emplace_back(lookups.count_body_ancestors(workspace.bodies[index].entity), index);
  }
  std::ranges::sort(nested);
  for (const auto& [body_ancestors, index] : nested) {
    const Entity entity = workspace.bodies[index].entity;
    set_local_pose(step, entity, lookups.relative_to_parent(entity, workspace.end_states[index].pose));
  }
}

}  // namespace

void load_bodies(const StepContext& step) {
  Workspace& workspace = step.workspace;
  BroadPhaseLayer& awake = workspace.table.layer(ProxyGroup::awake);
  workspace.bodies.resize(awake.slots.size());
  for_each_body(step, "read bodies", [&](std::size_t index) {
    Proxy& proxy = workspace.table[awake.slots[index]];
    if (proxy.is_carried) return;
    if (proxy.is_animated) start_animated_body(step, proxy);
    const RigidBody* body =
        proxy.motion_type != MotionType::character ? &step.colliders.lookups.bodies.get(proxy.entity) : nullptr;
    workspace.bodies[index] = SolverBody::of(awake.slots[index], proxy, body, step.parameters);
    if (body == nullptr) workspace.bodies[index].velocity = proxy.ground_velocity;
    awake.boxes[index] = speculative_bounds(workspace.bodies[index], proxy, step.parameters.duration);
  });
  load_carried_colliders(step);
}

void integrate_bodies(const StepContext& step) {
  Workspace& workspace = step.workspace;
  workspace.end_states.resize(workspace.bodies.size());
  for_each_body(step, "integrate bodies", [&](std::size_t index) {
    const SolverBody& body = workspace.bodies[index];
    workspace.end_states[index] = BodyState::of(body, workspace.table[body.slot], workspace.solver.motion_of(index),
                                                workspace.solver.displacement_of(index), step.parameters.duration);
  });
}

void store_velocities(const StepContext& step) {
  Workspace& workspace = step.workspace;
  const ColliderLookups& lookups = step.colliders.lookups;
  workspace.activities.resize(workspace.bodies.size());
  workspace.pose_updates.resize(workspace.bodies.size());
  std::atomic<bool> has_stopped_any = false;
  for_each_body(step, "store velocities", [&](std::size_t index) {
    const SolverBody& solver_body = workspace.bodies[index];
    const Proxy& proxy = workspace.table[solver_body.slot];
    workspace.pose_updates[index] = PoseUpdate::none;
    workspace.activities[index] = Activity::character;
    if (proxy.motion_type == MotionType::character || proxy.is_carried) return;
    if (solver_body.was_stopped) has_stopped_any.store(true, std::memory_order_relaxed);

    BodyState& end_state = workspace.end_states[index];
    RigidBody& body = step.bodies.get(proxy.entity);
    body.velocity = end_state.velocity;
    body.angular_velocity = end_state.angular_velocity;
    body.force = body.impulse = {};
    const bool rests = update_rest_time(body, solver_body, proxy, end_state.travel, step.parameters);
    workspace.activities[index] = rests ? Activity::resting : Activity::moving;

    // Every transform is read here, before `store_poses` writes any.
    solver_state_of(body).last_pose = BodySolverState().last_pose;
    if (proxy.is_animated) {
      solver_state_of(body).last_pose = target_of(proxy, lookups);
      workspace.pose_updates[index] = PoseUpdate::proxy_only;
    } else if (proxy.motion_type == MotionType::dynamic && proxy.has_parent &&
               lookups.count_body_ancestors(proxy.entity) > 0) {
      workspace.pose_updates[index] = PoseUpdate::nested;
    } else if (end_state.travel > 0) {
      if (proxy.has_parent) end_state.pose = lookups.relative_to_parent(proxy.entity, end_state.pose);
      const bool is_in_world = in_range(end_state.pose.position, -max_position, max_position);
      workspace.pose_updates[index] = proxy.has_parent || !is_in_world ? PoseUpdate::reread : PoseUpdate::root;
    }
  });
  finish_carried_colliders(step);
  if (!has_stopped_any) return;
  for (const SolverBody& body : workspace.bodies) {
    if (body.was_stopped) step.faults.push_back({body.entity, FaultKind::motion});
  }
}

void store_poses(const StepContext& step, const RestingIslands& resting) {
  Workspace& workspace = step.workspace;
  ProxyTable& table = workspace.table;
  BroadPhaseLayer& awake = table.layer(ProxyGroup::awake);
  for (const std::uint32_t slot : resting.slots) workspace.pose_updates[awake.item_of(slot)] = PoseUpdate::none;
  for_each_body(step, "store poses", [&](std::size_t index) {
    Proxy& proxy = table[awake.slots[index]];
    const PoseUpdate update = workspace.pose_updates[index];
    if (update == PoseUpdate::root || update == PoseUpdate::reread)
      set_local_pose(step, proxy.entity, workspace.end_states[index].pose);
    if (update == PoseUpdate::root) proxy.move_to(workspace.end_states[index].pose);
    awake.boxes[index] = proxy.bounds;
  });
  store_poses_of_children(step);
  table.mark_moved_descendants(step.colliders);
  awake.mark_boxes_written();
  table.reread(step.scheduler, step.colliders.lookups);
}

}  // namespace throng::detail::physics
