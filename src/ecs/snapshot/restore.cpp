// World::restore: copies back the chunks that differ from a snapshot, and repairs the entity table for those.
#include <throng/ecs/snapshot.hpp>
#include <throng/ecs/world.hpp>

#include "core/internal/assert.hpp"
#include "core/internal/misuse.hpp"
#include "ecs/snapshot/world_snapshot.hpp"
#include "ecs/world_state.hpp"

#include <algorithm>
#include <vector>

namespace throng {
namespace detail {
namespace {

/// Restores a resource or a local. A value that exists in both states keeps its address.
void restore_value(BoxedValue& box, const ValueSnapshot& snapshot) {
  if (snapshot.type == nullptr) {
    box = {};
    return;
  }
  if (box.get() != nullptr && &box.type() == snapshot.type) {
    if (snapshot.value.get() == nullptr && snapshot.type->on_restore != nullptr)
      return snapshot.type->on_restore(box.get());
    destroy_values(*snapshot.type, box.get());
  } else {
    box = BoxedValue(*snapshot.type);
  }
  if (snapshot.value.get() != nullptr) {
    copy_values(*snapshot.type, box.get(), snapshot.value.get());
  } else {
    snapshot.type->construct(box.get());
  }
}

void restore_values(std::vector<BoxedValue>& boxes, const std::vector<ValueSnapshot>& snapshots) {
  boxes.resize(snapshots.size());
  for (std::size_t i = 0; i < snapshots.size(); ++i) restore_value(boxes[i], snapshots[i]);
}

void restore_systems(WorldState& world, const WorldSnapshot& snapshot) {
  const SystemSnapshot never_run;
  for (auto& [name, system] : world.systems) {
    const auto found = snapshot.systems.find(name);
    const SystemSnapshot& saved = found != snapshot.systems.end() ? found->second : never_run;
    restore_values(system.locals, saved.locals);
    system.last_run = saved.last_run;
  }
}

IndexRange rows_of_chunks(IndexRange chunks, std::size_t rows) {
  return {std::min(chunks.begin * chunk_rows, rows), std::min(chunks.end * chunk_rows, rows)};
}

/// For observers, every entity in a chunk whose rows differ is removed, and every restored one is added. The pairs that
/// cancel out are dropped afterwards.
void restore_archetype(Storage& storage, Archetype& archetype, const ArchetypeSnapshot& snapshot) {
  THRONG_ASSERT(snapshot.columns.size() == archetype.columns().size() && snapshot.pin == archetype.pin());
  Column& entities = archetype.entity_column();
  const LiveColumn live_entities(entities, entities, archetype.size());
  std::vector<IndexRange> rearranged;
  snapshot.entities->for_each_difference(live_entities, [&](std::size_t first, std::size_t end) {
    storage.lifecycle().on_rows_leaving(archetype, rows_of_chunks({first, end}, archetype.size()), nullptr);
    rearranged.push_back({first, end});
  });

  // The entity column comes last, because its versions are part of every other column's.
  for (std::size_t i = 0; i < snapshot.columns.size(); ++i)
    snapshot.columns[i]->restore({archetype.columns()[i], entities, archetype.size()});
  snapshot.entities->restore(live_entities);
  archetype.set_size(snapshot.entities->rows());

  for (const IndexRange chunks : rearranged) {
    const IndexRange rows = rows_of_chunks(chunks, archetype.size());
    storage.entities().set_locations(archetype.entities().subspan(rows.begin, rows.size()), archetype.index(),
                                     rows.begin);
    storage.lifecycle().queue_additions(archetype, rows, nullptr);
  }
}

void restore_list(ValueList& list, const ColumnSnapshot& snapshot) {
  snapshot.restore(list);
  list.set_size(snapshot.rows());
}

/// Restores the free and retired ids. An index whose slot differs has moved since the snapshot, so the snapshot has it
/// in a chunk that differs: either here or in an archetype. Only those chunks need their slots rewritten.
void restore_unused_ids(EntityTable& table, const WorldSnapshot& snapshot) {
  std::vector<IndexRange> rearranged;
  snapshot.free_ids->for_each_difference(table.free_ids(), [&](std::size_t first, std::size_t end) {
    rearranged.push_back(rows_of_chunks({first, end}, snapshot.free_ids->rows()));
  });
  restore_list(table.free_ids(), *snapshot.free_ids);
  table.resize(snapshot.slots);
  for (const IndexRange range : rearranged) {
    for (const Entity id : table.free_ids().as<Entity>().subspan(range.begin, range.size())) table.mark_free(id);
  }
  table.retired() = snapshot.retired;
  for (const std::uint32_t index : snapshot.retired)
    table.set_location({index, last_generation}, EntitySlot::unused, 0);
}

void restore_added_logs(Storage& storage, const WorldSnapshot& snapshot) {
  const std::span<const LifecycleTracker::TrackedType> tracked = storage.lifecycle().by_type();
  for (std::size_t type = 0; type < tracked.size(); ++type) {
    if (tracked[type].added == nullptr) continue;
    if (const ColumnSnapshotPtr& saved = element_or_none(snapshot.added_logs, type)) {
      restore_list(tracked[type].added->versions(), *saved);
    } else {
      // No system with this `Added` filter had run at the snapshot, so every entity will be new to them.
      tracked[type].added->restart(snapshot.slots, storage.now());
    }
  }
}

void restore_events(WorldState& world, const WorldSnapshot& snapshot) {
  world.events.remove_if([&](std::uint32_t type) { return !snapshot.events.contains(type); });
  for (const auto& [type, saved] : snapshot.events) {
    EventQueue& queue = world.events.of(*saved.type);
    restore_list(queue.stamped_events(world.storage.now()), *saved.events);
    queue.restore_cursors(saved.cursors);
  }
}

void restore_entities(WorldState& world, const WorldSnapshot& snapshot) {
  Storage& storage = world.storage;
  restore_unused_ids(storage.entities(), snapshot);
  for (const QueryState::Match& match : world.queries.all_archetypes()) {
    const ArchetypeSnapshot& saved = element_or_none(snapshot.archetypes, match.archetype->index());
    if (saved.entities != nullptr) {
      restore_archetype(storage, *match.archetype, saved);
    } else {
      storage.clear(*match.archetype);
    }
  }
  restore_added_logs(storage, snapshot);
  for (ObservedType* observed : storage.lifecycle().observed()) observed->cancel_undone_removals(storage);
}

}  // namespace
}  // namespace detail

void World::restore(const Snapshot& snapshot) {
  detail::WorldState& world = *state_;
  if (!snapshot) detail::misuse("cannot restore an empty Snapshot. Assign World::snapshot() to it first.");

  // This keeps the data alive, since `snapshot` may be inside a resource that is about to be replaced.
  const std::shared_ptr<const detail::WorldSnapshot> data = snapshot.data_;
  if (data->world != world.snapshots.identity) {
    detail::misuse("cannot restore a snapshot of another world. Call restore on the world that took it.");
  }
  {
    const detail::StructuralChange change(world, "restore a snapshot");
    world.last_restore = world.storage.advance_clock();
    detail::restore_entities(world, *data);
    detail::restore_values(world.resources, data->resources);
    detail::restore_systems(world, *data);
    detail::restore_events(world, *data);
    world.snapshots.latest = data;
    if constexpr (detail::assertions_are_on) world.storage.validate_tables();
  }
  world.notify_observers();
}

}  // namespace throng
