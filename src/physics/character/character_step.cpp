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
};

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
      const Vec3 position = move_character(table, lookups, step.parameters, proxy, character, scratch, move.pushes);
      if (position != proxy.shape.pose.position)
        move.position = lookups.relative_to_parent(proxy.entity, {position}).position;
    }
  });

  for (const CharacterMove& move : moves) {
    if (move.was_stopped) step.faults.push_back({move.entity, FaultKind::motion});
    if (move.position) step.transforms.get(move.entity).position = *move.position;
    table.mark_written(move.slot);
    for (const CharacterPush& push : move.pushes) apply_push(step, push);
  }
}

}  // namespace throng::detail::physics
