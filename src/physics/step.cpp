// The order of a step's stages, and the stages that copy data between the components and the solver.
#include "physics/step.hpp"

#include "core/internal/assert.hpp"
#include "physics/character/character_controller.hpp"
#include "physics/continuous/continuous_collision.hpp"
#include "physics/events/contact_events.hpp"
#include "physics/solver_state.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

class Stepper {
 public:
  Stepper(Scheduler& scheduler, const StepParameters& parameters, const ColliderLookups& lookups,
          const StepAccess& access, Workspace& workspace)
      : scheduler_(scheduler),
        parameters_(parameters),
        lookups_(lookups),
        access_(access),
        workspace_(workspace),
        table_(workspace.table),
        sleep_context_{scheduler, parameters, workspace.table, workspace.joint_edges, lookups, access.bodies} {}

  void run(std::vector<PhysicsFault>& faults) {
    ContactCache& cache = access_.cache;
    workspace_.joint_edges.collect(access_.all_joints, table_, lookups_);
    wake();
    partition_contacts_by_sleep(table_, cache);
    workspace_.narrow_phase.update(scheduler_, collision_context(), cache.contacts);
    link_joints();

    const Constraints constraints{workspace_.bodies, cache.contacts, workspace_.narrow_phase.links(),
                                  workspace_.joints};
    workspace_.solver.solve(scheduler_, parameters_, constraints);
    send_contact_events(table_, constraints, cache.touching, access_.commands);
    integrate_bodies();

    // A body that falls asleep keeps its old pose, so that its children have no last movement to follow, which would
    // wake them.
    const RestingIslands resting = workspace_.islands.find_resting(constraints, workspace_.is_resting);
    for (const std::uint32_t slot : resting.slots) workspace_.pose_updates[workspace_.body_indices_by_slot[slot]] = {};
    write_transforms();
    if (!resting.slots.empty()) {
      workspace_.joint_edges.collect(access_.all_joints, table_, lookups_);
      workspace_.sleep.put_to_sleep(sleep_context_, resting);
    }
    table_.update_layers();
    partition_contacts_by_sleep(table_, cache);
    move_characters();
    workspace_.triggers.update(scheduler_, collision_context(), cache.overlapping, access_.commands);

    faults.insert(faults.end(), workspace_.joint_edges.faults.begin(), workspace_.joint_edges.faults.end());
    for (const SolverBody& solver_body : workspace_.bodies) {
      if (solver_body.was_stopped) faults.push_back({solver_body.entity, FaultKind::motion});
    }
  }

 private:
  [[nodiscard]] CollisionContext collision_context() const {
    return {table_, lookups_, workspace_.bodies, workspace_.joint_edges, parameters_.duration};
  }

  /// Wakes the islands that were changed from outside, and then those that an awake body is about to touch.
  void wake() {
    workspace_.sleep.wake_disturbed(sleep_context_);
    load_bodies();
    if (const auto touched = workspace_.narrow_phase.find_touched_sleepers(scheduler_, collision_context());
        !touched.empty()) {
      Sleep::wake_islands_of(sleep_context_, touched);
      load_bodies();
    }
    BroadPhaseLayer& awake = table_.layer(ProxyGroup::awake);
    awake.bvh.refit(awake.boxes);
  }

  /// Makes a solver body for each awake proxy, and widens the proxy's box in the broad phase to its speculative bounds.
  void load_bodies() {
    BroadPhaseLayer& awake = table_.layer(ProxyGroup::awake);
    workspace_.bodies.resize(awake.slots.size());
    workspace_.body_indices_by_slot.resize(table_.slot_count());
    scheduler_.run_parallel({.name = "read bodies", .count = awake.slots.size(), .batch = 128}, [&](IndexRange range) {
      for (std::size_t i = range.begin; i < range.end; ++i) {
        const Proxy& proxy = table_[awake.slots[i]];
        workspace_.bodies[i] =
            SolverBody::of(awake.slots[i], proxy, lookups_.bodies.try_get(proxy.entity), parameters_);
        workspace_.body_indices_by_slot[awake.slots[i]] = static_cast<std::uint32_t>(i);
        awake.boxes[i] = speculative_bounds(workspace_.bodies[i], proxy, parameters_.duration);
      }
    });
    table_.mark_awake_moved();
  }

  /// Lists the joints that the solver must solve, and attaches any that are new.
  void link_joints() {
    const auto body_index_of = [&](std::uint32_t slot) {
      return slot != no_index && table_[slot].group == ProxyGroup::awake ? workspace_.body_indices_by_slot[slot]
                                                                         : no_index;
    };
    const auto is_awake_dynamic = [&](std::uint32_t slot) {
      return body_index_of(slot) != no_index && table_[slot].motion_type == MotionType::dynamic;
    };
    const auto pose_of = [&](std::uint32_t slot) {
      return slot != no_index ? table_[slot].shape.pose : RigidTransform{};
    };
    workspace_.joints.clear();
    for (const JointEdge& edge : workspace_.joint_edges.edges) {
      if (!is_awake_dynamic(edge.body) && !is_awake_dynamic(edge.other)) continue;
      Joint& joint = access_.joints.get(edge.joint_entity);
      attach(joint, pose_of(edge.body), pose_of(edge.other));
      workspace_.joints.push_back({&joint, edge.joint_entity, body_index_of(edge.body), body_index_of(edge.other),
                                   pose_of(edge.body), pose_of(edge.other)});
    }
  }

  /// Computes each body's new pose, without applying it yet, and whether it could sleep.
  void integrate_bodies() {
    workspace_.is_resting.resize(workspace_.bodies.size());
    workspace_.pose_updates.resize(workspace_.bodies.size());
    workspace_.end_states.resize(workspace_.bodies.size());
    scheduler_.run_parallel(
        {.name = "integrate bodies", .count = workspace_.bodies.size(), .batch = 128}, [&](IndexRange range) {
          for (std::size_t i = range.begin; i < range.end; ++i) {
            const SolverBody& body = workspace_.bodies[i];
            workspace_.end_states[i] = BodyState::of(body, table_[body.slot], workspace_.solver.motion_of(i),
                                                     workspace_.solver.displacement_of(i), parameters_.duration);
          }
        });
    workspace_.continuous.solve(scheduler_, collision_context(), workspace_.end_states);
    const auto integrate_range = [&](IndexRange range) {
      for (std::size_t i = range.begin; i < range.end; ++i) workspace_.is_resting[i] = integrate_body(i) ? 1 : 0;
    };
    scheduler_.run_parallel({.name = "move bodies", .count = workspace_.bodies.size(), .batch = 128}, integrate_range);
    for (const JointLink& link : workspace_.joints) {
      if (is_driven(*link.joint)) workspace_.is_resting[link.body != no_index ? link.body : link.other] = 0;
    }
  }

  /// Integrates one body, runs continuous collision if it is fast, and writes its velocities and its sleep timer.
  /// Returns whether it has rested long enough to sleep.
  bool integrate_body(std::size_t index) const {
    const SolverBody& solver_body = workspace_.bodies[index];
    const Proxy& proxy = table_[solver_body.slot];
    workspace_.pose_updates[index] = {};
    if (proxy.motion_type == MotionType::character) return false;
    const BodyState& end_state = workspace_.end_states[index];
    const float distance = end_state.travel;
    workspace_.pose_updates[index] = {
        end_state.pose, relative_to_parent(proxy.entity, end_state.pose), distance > 0,
        proxy.motion_type == MotionType::dynamic ? lookups_.count_body_ancestors(proxy.entity) : 0};

    RigidBody& body = access_.bodies.get(proxy.entity);
    body.velocity = end_state.velocity;
    body.angular_velocity = end_state.angular_velocity;
    body.force = body.impulse = {};
    const float speed = std::max(length(body.velocity) + length(body.angular_velocity) * proxy.max_extent,
                                 distance / parameters_.duration);

    // A body that has just begun to fall is slow too, but must not count as resting.
    const bool is_accelerating = dot(body.velocity - solver_body.velocity, solver_body.acceleration) >
                                 0.1F * length_squared(solver_body.acceleration) * parameters_.duration;
    const bool rests = parameters_.can_sleep && body.can_sleep && !is_accelerating &&
                       speed <= (proxy.motion_type == MotionType::dynamic ? parameters_.sleep_speed : 0);
    float& rest_time = unwrap(body.rest_time);
    rest_time = rests && rest_time >= 0 ? rest_time + parameters_.duration : 0;
    return rests && rest_time >= parameters_.sleep_time;
  }

  [[nodiscard]] RigidTransform relative_to_parent(Entity entity, const RigidTransform& pose) const {
    const Entity parent_entity = lookups_.parent_of(entity);
    if (!parent_entity) return pose;
    const WorldTransform parent = lookups_.current_transform(parent_entity);
    return {parent.inverse().transform_point(pose.position), conjugate(rotation_of(parent)) * pose.rotation};
  }

  void set_local(Entity entity, const RigidTransform& pose) const {
    LocalTransform& local = access_.transforms.get(entity);
    local.position = pose.position;
    local.rotation = pose.rotation;
  }

  /// Applies the new poses to the transforms and the proxies.
  void write_transforms() {
    THRONG_ASSERT(workspace_.pose_updates.size() == workspace_.bodies.size());
    const auto write_range = [&](IndexRange range) {
      for (std::size_t i = range.begin; i < range.end; ++i) {
        if (!workspace_.pose_updates[i].has_moved) continue;
        Proxy& proxy = table_[workspace_.bodies[i].slot];
        set_local(proxy.entity, workspace_.pose_updates[i].local);
        proxy.move_to(workspace_.pose_updates[i].pose);
      }
    };
    scheduler_.run_parallel({.name = "place bodies", .count = workspace_.pose_updates.size(), .batch = 512},
                            write_range);

    // A dynamic body must not inherit the motion of ancestors that are bodies too. So its local transform is computed
    // again after they have moved, outermost first.
    std::vector<std::pair<std::uint32_t, std::uint32_t>> nested;
    for (std::uint32_t i = 0; i < workspace_.pose_updates.size(); ++i) {
      if (workspace_.pose_updates[i].body_ancestors > 0)
        nested.emplace_back(workspace_.pose_updates[i].body_ancestors, i);
    }
    std::ranges::sort(nested);
    for (const auto& [body_ancestors, index] : nested) {
      const Entity entity = workspace_.bodies[index].entity;
      set_local(entity, relative_to_parent(entity, workspace_.pose_updates[index].pose));
    }
  }

  /// Moves all characters in parallel, each against the others' old positions, and then applies their pushes in order.
  void move_characters() {
    struct CharacterMove {
      std::uint32_t slot;
      Vec3 position{0};
      std::vector<CharacterPush> pushes = {};
    };
    std::vector<CharacterMove> all;
    for (const SolverBody& solver_body : workspace_.bodies) {
      if (solver_body.angular_weight == 0 && table_[solver_body.slot].motion_type == MotionType::character)
        all.push_back({solver_body.slot});
    }
    if (all.empty()) return;
    scheduler_.run_parallel({.name = "move characters", .count = all.size(), .batch = 8}, [&](IndexRange range) {
      Scratch scratch;
      for (CharacterMove& one : std::span(all).subspan(range.begin, range.size())) {
        const Proxy& proxy = table_[one.slot];
        one.position =
            move_character(table_, lookups_, parameters_, proxy, sanitized_character(one.slot), scratch, one.pushes);
      }
    });

    std::vector<std::uint32_t> changed;
    for (const CharacterMove& one : all) {
      access_.transforms.get(table_[one.slot].entity).position = one.position;
      changed.push_back(one.slot);
      for (const CharacterPush& push : one.pushes) {
        THRONG_ASSERT(table_.find(push.body) != nullptr);
        RigidBody& body = access_.bodies.get(push.body);
        body.add_impulse(push.impulse);
        body.add_force_at(push.force, push.offset);
        changed.push_back(table_.slot_of(push.body));
      }
    }
    std::ranges::sort(changed);
    changed.erase(std::ranges::unique(changed).begin(), changed.end());
    table_.reread(scheduler_, changed, lookups_);
    table_.update_layers();
  }

  /// Returns the character in a slot. If its motion is not finite, it is first stopped and marked for a fault.
  [[nodiscard]] Character& sanitized_character(std::uint32_t slot) const {
    Character& character = access_.characters.get(table_[slot].entity);
    if (is_bounded(character.walk) && is_bounded(character.velocity) && !std::isnan(character.jump)) return character;
    character.walk = character.velocity = Vec3(0);
    character.jump = 0;
    workspace_.bodies[workspace_.body_indices_by_slot[slot]].was_stopped = true;
    return character;
  }

  Scheduler& scheduler_;
  const StepParameters& parameters_;
  const ColliderLookups& lookups_;
  const StepAccess& access_;
  Workspace& workspace_;
  ProxyTable& table_;
  SleepContext sleep_context_;
};

}  // namespace

void step_world(Scheduler& scheduler, const StepParameters& parameters, const ColliderLookups& lookups,
                const StepAccess& access, Workspace& workspace, std::vector<PhysicsFault>& faults) {
  THRONG_ASSERT(parameters.duration > 0 && workspace.table.was_refreshed());
  Stepper(scheduler, parameters, lookups, access, workspace).run(faults);
}

}  // namespace throng::detail::physics
