#include "ecs/storage.hpp"

#include <throng/ecs/world.hpp>

#include "core/misuse.hpp"
#include "ecs/values.hpp"

#include <algorithm>

namespace throng::detail {
namespace {

void locate_written(const Transition& transition, std::size_t row, void** places) {
  for (const Column* column : transition.written) *places++ = column->at(row);
}

}  // namespace

std::span<const Entity> Storage::spawn(const Signature& bundle, std::size_t count, void** places) {
  return append_entities(archetypes_.transition(0, Change::add, bundle), count, places);
}

std::span<const Entity> Storage::instantiate(Slot prefab, const Signature& bundle, std::size_t count, void** places) {
  const Transition& transition = archetypes_.transition(prefab.archetype, Change::instantiate, bundle);
  const std::size_t first_row = transition.to->size();
  const std::span<const Entity> instances = append_entities(transition, count, places);
  for (const auto [from, to] : transition.carried) to->type->fill(to->at(first_row), from->at(prefab.row), count);
  return instances;
}

void Storage::add(Entity entity, Slot slot, const Signature& bundle, void** places) {
  const Transition& transition = archetypes_.transition(slot.archetype, Change::add, bundle);
  locate_written(transition, move(entity, slot, transition), places);
}

void Storage::remove(Entity entity, Slot slot, const Signature& bundle) {
  move(entity, slot, archetypes_.transition(slot.archetype, Change::remove, bundle));
}

void Storage::destroy(Entity entity) {
  const Slot* slot = entities_.find(entity);
  if (slot == nullptr) return;
  Archetype& archetype = archetypes_[slot->archetype];
  const std::uint32_t row = slot->row;
  entities_.free(entity);
  archetype.destroy_row(row);
  close_row(archetype, row);
}

// An entity's slot, its row, and the slot of the entity that moves into that row each miss the cache.
// The row is known only from the slot, so they are fetched in two steps, each some entities ahead.
void Storage::destroy_each(std::span<const Entity> entities) {
  constexpr std::size_t step = 12;
  for (std::size_t i = 0; i < std::min(2 * step, entities.size()); ++i) entities_.prefetch(entities[i]);
  for (std::size_t i = 0; i < entities.size(); ++i) {
    if (i + 2 * step < entities.size()) entities_.prefetch(entities[i + 2 * step]);
    if (const Slot* coming = i + step < entities.size() ? entities_.find(entities[i + step]) : nullptr) {
      const Archetype& archetype = archetypes_[coming->archetype];
      archetype.prefetch_row(coming->row);
      if (archetype.size() > step) entities_.prefetch(archetype.entities()[archetype.size() - step]);
    }
    destroy(entities[i]);
  }
}

std::span<const Entity> Storage::append_entities(const Transition& transition, std::size_t count, void** places) {
  if (count > max_entities - entities_.live()) {
    misuse("cannot spawn {} more entities: a world holds at most {}. Was the count computed from a negative number?",
           count, max_entities);
  }
  Archetype& archetype = *transition.to;
  const std::uint32_t first_row = archetype.append_rows(count);
  const std::span<Entity> added = archetype.entities().subspan(first_row);
  entities_.allot(added, archetype.index(), first_row);
  locate_written(transition, first_row, places);
  return added;
}

/// Returns the entity's new row.
std::uint32_t Storage::move(Entity entity, Slot slot, const Transition& transition) {
  for (const Column* column : transition.dropped) destroy_values(*column->type, column->at(slot.row));
  Archetype& target = *transition.to;
  if (target.index() == slot.archetype) return slot.row;

  const std::uint32_t row = target.append_rows(1);
  target.entities()[row] = entity;
  for (const auto [from, to] : transition.carried) to->relocate(to->at(row), from->at(slot.row));
  entities_.set_place(entity, target.index(), row);
  close_row(archetypes_[slot.archetype], slot.row);
  return row;
}

inline void Storage::close_row(Archetype& archetype, std::uint32_t row) {
  if (const Entity moved = archetype.close_row(row)) entities_.set_row(moved, row);
}

}  // namespace throng::detail
