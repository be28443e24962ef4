// Loads and stores the awake bodies.
#include "physics/body_motion.hpp"

#include "core/internal/assert.hpp"
#include "physics/prefetch.hpp"
#include "physics/solver_state.hpp"

#include <algorithm>
#include <atomic>

namespace throng::detail::physics {
namespace {

/// Calls `visit(index)` in parallel for each body index.
template <class Visit>
void for_each_body(const StepContext& step, std::string_view name, const Visit& visit) {
  const auto visit_range = [&](IndexRange range) {
    for (std::size_t index = range.begin; index < range.end; ++index) visit(index);
  };
  step.scheduler.run_parallel({.name = name, .count = step.workspace.bodies.size(), .batch = 64}, visit_range);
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
  std::atomic<bool> has_kinematic_body = false;
  for_each_body(step, "read bodies", [&](std::size_t index) {
    prefetch<Intent::write>(ahead_of(index, workspace.bodies));
    prefetch<Intent::write>(ahead_of(index, awake.boxes));
    const Proxy& proxy = workspace.table[awake.slots[index]];
    if (proxy.motion_type == MotionType::kinematic && !has_kinematic_body.load(std::memory_order_relaxed))
      has_kinematic_body.store(true, std::memory_order_relaxed);
    if (proxy.is_carried) return;
    const RigidBody* body =
        proxy.motion_type != MotionType::character ? &step.colliders.lookups.bodies.get(proxy.entity) : nullptr;
    workspace.bodies[index] = SolverBody::of(awake.slots[index], proxy, body, step.parameters);
    if (body == nullptr) workspace.bodies[index].velocity = proxy.ground_velocity;
    awake.boxes[index] = speculative_bounds(workspace.bodies[index], proxy, step.parameters.duration);
  });
  workspace.has_kinematic_body = has_kinematic_body;
  workspace.followers.load(step);
}

void integrate_bodies(const StepContext& step) {
  Workspace& workspace = step.workspace;
  workspace.end_states.resize(workspace.bodies.size());
  for_each_body(step, "integrate bodies", [&](std::size_t index) {
    prefetch<Intent::write>(ahead_of(index, workspace.end_states));
    const std::size_t later = std::min(index + prefetch_distance, workspace.bodies.size() - 1);
    prefetch<Intent::read>(workspace.solver.motion_of(later));
    prefetch<Intent::read>(workspace.solver.displacement_of(later));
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
  workspace.followers.correct_end_states(step);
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
      record_last_pose(step, proxy.entity);
    } else if (proxy.motion_type == MotionType::dynamic && proxy.has_parent &&
               lookups.count_body_ancestors(proxy.entity) > 0) {
      workspace.pose_updates[index] = PoseUpdate::nested;
    } else if (end_state.travel > 0) {
      if (proxy.has_parent) end_state.pose = lookups.relative_to_parent(proxy.entity, end_state.pose);
      const bool is_in_world = in_range(end_state.pose.position, -max_position, max_position);
      workspace.pose_updates[index] = proxy.has_parent || !is_in_world ? PoseUpdate::reread : PoseUpdate::root;
    }
  });
  workspace.followers.set_activities(step);
  if (!has_stopped_any) return;
  for (const SolverBody& body : workspace.bodies) {
    if (body.was_stopped) step.faults.push_back({body.entity, FaultKind::motion});
  }
}

void store_poses(const StepContext& step, RestingIslands& resting) {
  Workspace& workspace = step.workspace;
  ProxyTable& table = workspace.table;
  BroadPhaseLayer& awake = table.layer(ProxyGroup::awake);
  for (const std::uint32_t slot : resting.slots) workspace.pose_updates[awake.item_of(slot)] = PoseUpdate::none;
  for_each_body(step, "store poses", [&](std::size_t index) {
    Proxy& proxy = table[awake.slots[index]];
    prefetch<Intent::write>(table[ahead_of(index, awake.slots)].shape.pose);
    prefetch<Intent::write>(table[ahead_of(index, awake.slots)].bounds);
    prefetch<Intent::write>(ahead_of(index, awake.boxes));
    const PoseUpdate update = workspace.pose_updates[index];
    if (update == PoseUpdate::root || update == PoseUpdate::reread)
      set_local_pose(step, proxy.entity, workspace.end_states[index].pose);
    if (update == PoseUpdate::root) proxy.move_to(workspace.end_states[index].pose);
    awake.boxes[index] = proxy.bounds;
  });
  store_poses_of_children(step);
  workspace.followers.finish(step, resting);
  table.mark_moved_descendants(step.colliders);
  awake.mark_boxes_written();
  table.reread(step.scheduler, step.colliders.lookups);
}

}  // namespace throng::detail::physics
