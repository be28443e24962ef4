// Runs the character controller for every character, and writes the results to the components.
#include "physics/character/character_step.hpp"

#include "core/internal/assert.hpp"
#include "physics/character/character_controller.hpp"
#include "physics/character/platform.hpp"
#include "physics/continuous/path.hpp"

#include <algorithm>
#include <mutex>

namespace throng::detail::physics {
namespace {

/// What one character's move does that must wait until all have moved.
struct DeferredEffects {
  Entity entity;
  bool was_stopped = false;

  /// Its new position, relative to its parent, if it has moved and has children, which may read its transform.
  std::optional<Vec3> position = {};
  std::vector<CharacterPush> pushes = {};
  std::vector<Crush> crushes = {};

  [[nodiscard]] bool is_empty() const { return !was_stopped && !position && pushes.empty() && crushes.empty(); }
};

FastObstacles find_fast_obstacles(const Workspace& workspace) {
  FastObstacles fast;
  if (!workspace.has_kinematic_body) return fast;
  std::vector<Box> boxes;
  for (const SolverBody& body : workspace.bodies) {
    if (body.is_trigger || body.inverse_mass != 0) continue;
    const Proxy& proxy = workspace.table[body.slot];
    if (proxy.motion_type == MotionType::character || proxy.group == ProxyGroup::excluded) continue;
    const Path path(proxy, body, proxy.shape.pose);
    if (length(path.translation()) + path.angular_travel() <= fast_obstacle_travel) continue;
    fast.proxies.push_back(&proxy);
    boxes.push_back(path.bounds());
  }
  if (!boxes.empty()) fast.bvh.build(boxes, DynamicBvh::Builder::linear);
  return fast;
}

/// Replaces `planes` with the crushes that a character had after the last step, where their pushers are now.
void load_crushes(const StepContext& step, Entity character, std::vector<CharacterMover::CrushPlane>& planes) {
  const std::vector<Crush>& all = step.cache.crushed_characters;
  planes.clear();
  for (auto crush = std::ranges::lower_bound(all, character, {}, &Crush::victim);
       crush != all.end() && crush->victim == character; ++crush) {
    const Proxy* pusher = step.workspace.table.find(crush->pusher);
    if (pusher == nullptr || !crush->holds_at(step.colliders.lookups.locals.get(character).position) ||
        !in_range(crush->clear_position, -max_position, max_position))
      continue;
    const RigidTransform& pose = pusher->shape.pose;
    planes.push_back(
        {pusher, pose.transform_direction(glm::normalize(crush->normal)), pose.transform_point(crush->clear_position)});
  }
}

Crush crush_of(Entity character, const CharacterMover::CrushPlane& plane) {
  const RigidTransform& pose = plane.pusher->shape.pose;
  return {character, plane.pusher->entity, inverse_rotate(pose.rotation, plane.normal),
          to_local(pose, plane.clear_position)};
}

/// Stops a character whose motion is not finite, and returns whether it had to.
bool stop_if_unbounded(Character& character) {
  if (is_bounded(character.walk) && is_bounded(character.velocity) && !std::isnan(character.jump)) return false;
  character.walk = character.velocity = Vec3(0);
  character.jump = 0;
  return true;
}

void apply_push(const StepContext& step, const CharacterPush& push) {
  ProxyTable& table = step.workspace.table;
  const std::uint32_t slot = table.slot_of(push.body);
  THRONG_ASSERT(slot != no_index);

  // A sleeping body has come to rest under the character's weight, and wakes by itself when the character moves.
  if (table[slot].group == ProxyGroup::asleep && push.impulse == Vec3(0)) return;
  RigidBody& body = step.bodies.get(push.body);
  if (push.offset) {
    body.add_impulse_at(push.impulse, *push.offset);
    body.add_force_at(push.force, *push.offset);
  } else {
    body.add_impulse(push.impulse);
  }
  table.mark_written(slot);
}

DeferredEffects move_one(const StepContext& step, const Proxy& proxy, const FastObstacles& fast,
                         const GroundLoads& loads, CharacterScratch& scratch) {
  const ColliderLookups& lookups = step.colliders.lookups;
  Character& character = step.characters.get(proxy.entity);
  DeferredEffects effects{proxy.entity, stop_if_unbounded(character)};
  Obstacles obstacles(step.workspace.table, lookups, fast, proxy, step.parameters.duration, scratch.queries,
                      scratch.obstacles);
  load_crushes(step, proxy.entity, scratch.mover.crushes);
  const Vec3 position = move_character(obstacles, lookups.bodies, loads, step.parameters.gravity, character,
                                       scratch.mover, effects.pushes);
  for (const CharacterMover::CrushPlane& plane : scratch.mover.crushes)
    effects.crushes.push_back(crush_of(proxy.entity, plane));
  if (position == proxy.shape.pose.position) return effects;

  const Vec3 local = lookups.relative_to_parent(proxy.entity, {position}).position;
  if (lookups.children.has(proxy.entity)) {
    effects.position = local;
  } else {
    step.transforms.get(proxy.entity).position = local;
  }
  return effects;
}

}  // namespace

void find_unnamed_grounds(const StepContext& step) {
  ProxyTable& table = step.workspace.table;
  const ColliderLookups& lookups = step.colliders.lookups;
  const std::span<const std::uint32_t> slots = table.character_slots();
  if (slots.empty()) return;
  step.workspace.followers.write_animated_velocities(step);
  const FastObstacles none;
  step.scheduler.run_parallel({.name = "find unnamed grounds", .count = slots.size(), .batch = 256},
                              [&](IndexRange range) {
                                CharacterScratch scratch;
                                for (const std::uint32_t slot : slots.subspan(range.begin, range.size())) {
                                  Proxy& proxy = table[slot];
                                  if (proxy.ground || !lookups.characters.get(proxy.entity).is_grounded()) continue;
                                  Character& character = step.characters.get(proxy.entity);
                                  const Obstacles obstacles(table, lookups, none, proxy, step.parameters.duration,
                                                            scratch.queries, scratch.obstacles);
                                  if (const Proxy* ground = find_ground_by_pose(character, obstacles))
                                    character.ground = proxy.ground = ground->entity;
                                }
                              });
}

void move_characters(const StepContext& step) {
  ProxyTable& table = step.workspace.table;
  const std::span<const std::uint32_t> slots = table.character_slots();
  std::vector<DeferredEffects> deferred;
  if (!slots.empty()) {
    const FastObstacles fast = find_fast_obstacles(step.workspace);
    const GroundLoads loads(table, step.colliders.lookups.bodies, step.parameters);
    std::mutex mutex;
    step.scheduler.run_parallel({.name = "move characters", .count = slots.size(), .batch = 16}, [&](IndexRange range) {
      CharacterScratch scratch;
      for (const std::uint32_t slot : slots.subspan(range.begin, range.size())) {
        DeferredEffects effects = move_one(step, table[slot], fast, loads, scratch);
        if (effects.is_empty()) continue;
        const std::scoped_lock lock(mutex);
        deferred.push_back(std::move(effects));
      }
    });
  }

  for (const std::uint32_t slot : slots) table.mark_written(slot);
  step.cache.crushed_characters.clear();
  std::ranges::sort(deferred, {}, &DeferredEffects::entity);
  for (const DeferredEffects& effects : deferred) {
    if (effects.was_stopped) step.faults.push_back({effects.entity, FaultKind::motion});
    if (effects.position) step.transforms.get(effects.entity).position = *effects.position;
    for (const CharacterPush& push : effects.pushes) apply_push(step, push);
    for (Crush crush : effects.crushes) {
      crush.victim_position = step.colliders.lookups.locals.get(effects.entity).position;
      add_crush(step.cache.crushed_characters, crush);
    }
  }
  step.workspace.followers.finish_characters(step);
}

}  // namespace throng::detail::physics
