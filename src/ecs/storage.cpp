#include "ecs/storage.hpp"

#include <throng/ecs/world.hpp>

#include "core/misuse.hpp"
#include "ecs/values.hpp"

#include <algorithm>

namespace throng::detail {

std::span<const Entity> Storage::spawn(const Signature& bundle, std::size_t count, void** places) {
  const Transition& transition = archetypes_.transition(0, Change::add, bundle, places);
  const std::uint32_t first_row = append_entities(*transition.to, count);
  locate_written(transition, first_row, places);
  return transition.to->entities().subspan(first_row);
}

void Storage::add(Entity entity, EntitySlot slot, const Signature& bundle, void** places) {
  const Transition& transition = archetypes_.transition(slot.archetype, Change::add, bundle, places);
  locate_written(transition, move(entity, slot, transition), places);
}

void Storage::remove(Entity entity, EntitySlot slot, const Signature& bundle) {
  move(entity, slot, archetypes_.transition(slot.archetype, Change::remove, bundle, nullptr));
}

void Storage::destroy(Entity entity) {
  const EntitySlot* slot = entities_.find(entity);
  if (slot == nullptr) return;
  if (archetypes_[slot->archetype].linked() != nullptr) [[unlikely]]
    return destroy_group(entity);
  destroy_alone(entity, *slot);
}

void Storage::destroy_alone(Entity entity, EntitySlot slot) {
  Archetype& archetype = archetypes_[slot.archetype];
  if (watchers_.any()) [[unlikely]]
    watchers_.note_leaving(archetype, {slot.row, slot.row + 1}, nullptr);
  entities_.free(entity, now_);
  archetype.destroy_rows(slot.row, 1);
  close_row(archetype, slot.row);
}

// An entity's slot, its row, and the slot of the entity that moves into that row each miss the cache.
// The row is known only from the slot, so they are fetched in two steps, each some entities ahead.
void Storage::destroy_each(std::span<const Entity> entities) {
  constexpr std::size_t step = 12;
  for (std::size_t i = 0; i < std::min(2 * step, entities.size()); ++i) entities_.prefetch(entities[i]);
  for (std::size_t i = 0; i < entities.size(); ++i) {
    if (i + 2 * step < entities.size()) entities_.prefetch(entities[i + 2 * step]);
    if (const EntitySlot* coming = i + step < entities.size() ? entities_.find(entities[i + step]) : nullptr) {
      const Archetype& archetype = archetypes_[coming->archetype];
      archetype.prefetch_row(coming->row);
      if (archetype.size() > step) entities_.prefetch(archetype.entities()[archetype.size() - step]);
    }
    destroy(entities[i]);
  }
}

/// Returns the first new row.
std::uint32_t Storage::append_entities(Archetype& archetype, std::size_t count) {
  if (count > max_entities - entities_.live()) {
    misuse("cannot spawn {} more entities: a world holds at most {}. Was the count computed from a negative number?",
           count, max_entities);
  }
  const std::uint32_t first_row = archetype.append_rows(count, now_);
  entities_.allot(archetype.entities().subspan(first_row), archetype.index(), first_row);
  if (watchers_.any()) [[unlikely]]
    watchers_.note_arrival(archetype, {first_row, first_row + count}, nullptr, now_);
  return first_row;
}

/// Returns the entity's new row.
std::uint32_t Storage::move(Entity entity, EntitySlot slot, const Transition& transition) {
  Archetype& source = archetypes_[slot.archetype];
  Archetype& target = *transition.to;
  if (watchers_.any()) [[unlikely]]
    watchers_.note_leaving(source, {slot.row, slot.row + 1}, &target);
  for (const Column* column : transition.dropped) destroy_values(column->type(), column->at(slot.row));
  if (&target == &source) {
    for (const Column* column : transition.written) {
      column->note_write(slot.row, now_);
      if (column->type().switchable) column->put_switch(slot.row, true);
    }
    return slot.row;
  }

  const std::uint32_t row = target.append_rows(1, now_);
  target.entities()[row] = entity;
  for (const auto [from, to] : transition.carried) relocate_values(to->type(), to->at(row), from->at(slot.row));
  for (const auto [from, to] : transition.switches) to->put_switch(row, from->is_on(slot.row));
  entities_.set_place(entity, target.index(), row);
  close_row(source, slot.row);
  if (watchers_.any()) [[unlikely]]
    watchers_.note_arrival(target, {row, row + 1}, &source, now_);
  return row;
}

inline void Storage::close_row(Archetype& archetype, std::uint32_t row) {
  if (const Entity moved = archetype.close_row(row, now_)) entities_.set_row(moved, row);
}

}  // namespace throng::detail
