// Finds the colliders that kinematic bodies carry, and lends them their ancestors' velocities.
#include "physics/carried_colliders.hpp"

#include "physics/solver_state.hpp"

#include <algorithm>
#include <map>

namespace throng::detail::physics {
namespace {

/// A dynamic body from further away than this, in metres, meets the collider as if it stood still, for one step.
constexpr float carrying_reach = 0.5F;

Vec3 centre_of_mass_of(const Proxy& proxy) { return proxy.shape.pose.transform_point(proxy.local_centre_of_mass); }

/// Adds a carrier's motion to each descendant that follows it. Dynamic and animated bodies and characters do not, and
/// neither do their own descendants.
void add_carrier(const StepContext& step, const SolverBody& carrier, std::map<Entity, CarriedCollider>& carried) {
  const ColliderLookups& lookups = step.colliders.lookups;
  const ProxyTable& table = step.workspace.table;
  for (std::vector<Entity> parents{carrier.entity}; !parents.empty();) {
    const Entity parent = parents.back();
    parents.pop_back();
    for (const Entity child : lookups.children.get(parent).entities) {
      const Proxy* proxy = table.find(child);
      const bool follows = proxy == nullptr || proxy->motion_type == MotionType::fixed ||
                           (proxy->motion_type == MotionType::kinematic && !proxy->is_animated);
      if (!follows || lookups.parent_of(child) != parent) continue;
      if (lookups.children.has(child)) parents.push_back(child);
      if (proxy == nullptr || proxy->is_trigger || proxy->group == ProxyGroup::asleep) continue;
      CarriedCollider& each = carried.try_emplace(child, CarriedCollider{table.slot_of(child)}).first->second;
      each.velocity += carrier.velocity_at(centre_of_mass_of(*proxy));
      each.angular_velocity += carrier.angular_velocity;
    }
  }
}

bool is_near_dynamic_body(const StepContext& step, const CarriedCollider& collider, std::vector<std::uint32_t>& items) {
  const ProxyTable& table = step.workspace.table;
  const Proxy& proxy = table[collider.slot];

  // The bounds of voxels depend on past edits, so they must not decide.
  if (proxy.shape.kind == ShapeKind::voxels) return true;
  const BroadPhaseLayer& awake = table.layer(ProxyGroup::awake);
  items.clear();
  awake.bvh.query_box(swept(proxy.bounds, collider.velocity * step.parameters.duration).expanded(carrying_reach),
                      items);
  return std::ranges::any_of(
      items, [&](std::uint32_t item) { return table[awake.slots[item]].motion_type == MotionType::dynamic; });
}

}  // namespace

bool find_carried_colliders(const StepContext& step) {
  Workspace& workspace = step.workspace;
  ProxyTable& table = workspace.table;
  const BroadPhaseLayer& awake = table.layer(ProxyGroup::awake);
  std::vector<std::uint32_t> carriers;
  for (const std::uint32_t slot : table.kinematic_parent_slots()) {
    const SolverBody& body = workspace.bodies[awake.item_of(slot)];
    if (body.velocity != Vec3(0) || body.angular_velocity != Vec3(0)) carriers.push_back(awake.item_of(slot));
  }
  std::ranges::sort(carriers);
  std::map<Entity, CarriedCollider> carried;
  for (const std::uint32_t carrier : carriers) add_carrier(step, workspace.bodies[carrier], carried);

  std::vector<std::uint32_t> items;
  for (auto& [entity, collider] : carried) {
    const std::uint32_t index = awake.item_of(collider.slot);
    if (!is_near_dynamic_body(step, collider, items) || (index != no_index && workspace.bodies[index].was_stopped))
      continue;
    if (index != no_index) {
      collider.own_velocity = workspace.bodies[index].velocity;
      collider.own_angular_velocity = workspace.bodies[index].angular_velocity;
    }
    workspace.carried.push_back(collider);
  }
  if (workspace.carried.empty()) return false;
  for (const CarriedCollider& collider : workspace.carried) table.mark_carried(collider.slot);
  table.reread(step.scheduler, step.colliders.lookups);
  return true;
}

void load_carried_colliders(const StepContext& step) {
  Workspace& workspace = step.workspace;
  BroadPhaseLayer& awake = workspace.table.layer(ProxyGroup::awake);
  for (const CarriedCollider& collider : workspace.carried) {
    const Proxy& proxy = workspace.table[collider.slot];
    const RigidBody motion{.kind = BodyKind::kinematic,
                           .velocity = collider.velocity + collider.own_velocity,
                           .angular_velocity = collider.angular_velocity + collider.own_angular_velocity};
    const std::uint32_t index = awake.item_of(collider.slot);
    workspace.bodies[index] = SolverBody::of(collider.slot, proxy, &motion, step.parameters);
    awake.boxes[index] = speculative_bounds(workspace.bodies[index], proxy, step.parameters.duration);
  }
}

void finish_carried_colliders(const StepContext& step) {
  Workspace& workspace = step.workspace;
  const float duration = step.parameters.duration;
  for (const CarriedCollider& collider : std::exchange(workspace.carried, {})) {
    const Proxy& proxy = workspace.table[collider.slot];
    const std::uint32_t index = workspace.table.layer(ProxyGroup::awake).item_of(collider.slot);
    workspace.activities[index] = Activity::moving;
    workspace.pose_updates[index] = PoseUpdate::proxy_only;
    if (RigidBody* body = step.bodies.try_get(proxy.entity)) solver_state_of(*body).rest_time = 0;
    if (collider.own_velocity == Vec3(0) && collider.own_angular_velocity == Vec3(0)) continue;

    const Quat rotation =
        normalized(from_rotation_vector(collider.own_angular_velocity * duration) * proxy.shape.pose.rotation);
    const Vec3 centre = centre_of_mass_of(proxy) + collider.own_velocity * duration;
    workspace.end_states[index].pose = step.colliders.lookups.relative_to_parent(
        proxy.entity, {centre - rotate(rotation, proxy.local_centre_of_mass), rotation});
    workspace.pose_updates[index] = PoseUpdate::reread;
  }
}

}  // namespace throng::detail::physics
