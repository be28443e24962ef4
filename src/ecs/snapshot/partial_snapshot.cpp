// Compares a partial snapshot with its world: first by change versions, then by whole chunks, and only then by rows.
#include "ecs/internal/partial_snapshot.hpp"

#include "ecs/snapshot/world_snapshot.hpp"
#include "ecs/world_state.hpp"

#include <algorithm>
#include <cstring>

namespace throng::detail {
namespace {

/// Calls `visit(rows)` for each chunk of a column's snapshot that the live column may no longer have.
template <class Visit>
void for_each_written_chunk(const ColumnSnapshot& saved, const LiveColumn& live, const Visit& visit) {
  saved.for_each_difference(live, [&](std::size_t first, std::size_t end) {
    for (std::size_t row = first * chunk_rows; row < std::min(end * chunk_rows, saved.rows()); row += chunk_rows)
      visit(IndexRange{row, std::min(row + chunk_rows, saved.rows())});
  });
}

/// Whether some rows of one chunk have the same bytes in a snapshot and in the world.
bool are_rows_equal(const ColumnSnapshot& saved, const LiveColumn& live, IndexRange rows) {
  const std::size_t stride = live.column.stride;
  return rows.end <= live.rows &&
         std::memcmp(saved.value_at(rows.begin, stride), live.column.at(rows.begin), rows.size() * stride) == 0;
}

LiveColumn live_entities_of(Archetype& archetype) {
  return {archetype.entity_column(), archetype.entity_column(), archetype.size()};
}

Entity saved_entity(const ArchetypeSnapshot& saved, std::size_t row) {
  return *reinterpret_cast<const Entity*>(saved.entities->value_at(row, sizeof(Entity)));
}

}  // namespace

bool can_take_snapshot(const World& world) { return find_uncopyable(WorldState::of(world)) == nullptr; }

PartialSnapshot::PartialSnapshot(World& world, std::span<const TypeInfo* const> types)
    : world_(&WorldState::of(world)), data_(take_columns(*world_, types)) {}

void PartialSnapshot::forget_dead_entities() {
  for (std::size_t index = 0; index < data_->archetypes.size(); ++index) {
    const ArchetypeSnapshot& saved = data_->archetypes[index];
    if (saved.entities == nullptr) continue;
    const LiveColumn entities = live_entities_of(world_->storage.archetypes()[index]);
    for_each_written_chunk(*saved.entities, entities, [&](IndexRange rows) {
      for (std::size_t row = rows.begin; row < rows.end; ++row) {
        const Entity entity = saved_entity(saved, row);
        if (world_->storage.entities().find(entity) == nullptr) forgotten_.push_back(entity);
      }
    });
  }
  std::ranges::sort(forgotten_);
}

void PartialSnapshot::for_each_difference(const TypeInfo& type,
                                          Callback<Entity, const std::byte*, const std::byte*> visit) const {
  const auto compare = [&](Entity entity, const std::byte* old_value) {
    const auto* value = static_cast<const std::byte*>(world_->storage.find(entity, type, /*writes=*/false));
    if (value != nullptr && std::memcmp(old_value, value, type.size) != 0 &&
        !std::ranges::binary_search(forgotten_, entity))
      visit(entity, old_value, value);
  };
  for (std::size_t index = 0; index < data_->archetypes.size(); ++index) {
    const ArchetypeSnapshot& saved = data_->archetypes[index];
    if (saved.entities == nullptr) continue;
    Archetype& archetype = world_->storage.archetypes()[index];
    Column* column = archetype.find(type);
    if (column == nullptr || !column->has_row_values()) continue;
    const ColumnSnapshotPtr& values = saved.columns[static_cast<std::size_t>(column - archetype.columns().data())];
    THRONG_ASSERT(values != nullptr && saved.pin == archetype.pin());

    const LiveColumn live(*column, archetype.entity_column(), archetype.size());
    const LiveColumn entities = live_entities_of(archetype);
    const bool has_same_entities = saved.entities->equals(entities);
    for_each_written_chunk(*values, live, [&](IndexRange rows) {
      if (are_rows_equal(*values, live, rows) && (has_same_entities || are_rows_equal(*saved.entities, entities, rows)))
        return;
      for (std::size_t row = rows.begin; row < rows.end; ++row)
        compare(saved_entity(saved, row), values->value_at(row, type.size));
    });
  }
}

}  // namespace throng::detail
