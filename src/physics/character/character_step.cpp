// Runs the character controller for every character, and writes the results to the components.
#include "physics/character/character_step.hpp"

#include "core/internal/assert.hpp"
#include "physics/character/character_controller.hpp"
#include "physics/character/platform.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

struct CharacterMove {
  std::uint32_t slot;
  Entity entity;
  bool was_stopped = false;

  /// The new position, relative to the parent, unless the character has not moved.
  std::optional<Vec3> position = {};
  std::vector<CharacterPush> pushes = {};
  std::vector<Crush> crushes = {};
};

/// Replaces `planes` with the crushes that a character had after the last step, where their pushers are now.
void load_crushes(const StepContext& step, Entity character, std::vector<CharacterMover::CrushPlane>& planes) {
  const std::vector<Crush>& all = step.cache.crushed_characters;
  planes.clear();
  for (auto crush = std::ranges::lower_bound(all, character, {}, &Crush::victim);
       crush != all.end() && crush->victim == character; ++crush) {
    const Proxy* pusher = step.workspace.table.find(crush->pusher);
    if (pusher == nullptr || !crush->is_valid() || !in_range(crush->clear_position, -max_position, max_position))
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
  body.add_impulse(push.impulse);
  body.add_force_at(push.force, push.offset);
  table.mark_written(slot);
}

}  // namespace

void find_unnamed_grounds(const StepContext& step) {
  ProxyTable& table = step.workspace.table;
  const ColliderLookups& lookups = step.colliders.lookups;
  CharacterScratch scratch;
  for (const std::uint32_t slot : table.character_slots()) {
    Proxy& proxy = table[slot];
    if (proxy.ground || !lookups.characters.get(proxy.entity).is_grounded()) continue;
    Character& character = step.characters.get(proxy.entity);
    const Obstacles obstacles(table, lookups, proxy, step.parameters.duration, scratch.queries, scratch.obstacles);
    if (const Proxy* ground = find_ground_by_pose(character, obstacles))
      character.ground = proxy.ground = ground->entity;
  }
}

void move_characters(const StepContext& step) {
  ProxyTable& table = step.workspace.table;
  const ColliderLookups& lookups = step.colliders.lookups;
  std::vector<CharacterMove> moves;
  for (const std::uint32_t slot : table.character_slots()) moves.push_back({slot, table[slot].entity});
  std::ranges::sort(moves, {}, &CharacterMove::entity);

  step.scheduler.run_parallel({.name = "move characters", .count = moves.size(), .batch = 16}, [&](IndexRange range) {
    CharacterScratch scratch;
    for (CharacterMove& move : std::span(moves).subspan(range.begin, range.size())) {
      const Proxy& proxy = table[move.slot];
      Character& character = step.characters.get(proxy.entity);
      move.was_stopped = stop_if_unbounded(character);
      load_crushes(step, proxy.entity, scratch.mover.crushes);
      const Vec3 position = move_character(table, lookups, step.parameters, proxy, character, scratch, move.pushes);
      for (const CharacterMover::CrushPlane& plane : scratch.mover.crushes)
        move.crushes.push_back(crush_of(proxy.entity, plane));
      if (position != proxy.shape.pose.position)
        move.position = lookups.relative_to_parent(proxy.entity, {position}).position;
    }
  });

  step.cache.crushed_characters.clear();
  for (const CharacterMove& move : moves) {
    for (const Crush& crush : move.crushes) add_crush(step.cache.crushed_characters, crush);
    if (move.was_stopped) step.faults.push_back({move.entity, FaultKind::motion});
    if (move.position) step.transforms.get(move.entity).position = *move.position;
    table.mark_written(move.slot);
    for (const CharacterPush& push : move.pushes) apply_push(step, push);
  }
}

}  // namespace throng::detail::physics
