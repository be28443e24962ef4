// World::snapshot: copies the chunks that changed since the last snapshot, and shares the rest.
#include <throng/ecs/snapshot.hpp>
#include <throng/ecs/world.hpp>

#include "core/internal/misuse.hpp"
#include "ecs/snapshot/world_snapshot.hpp"
#include "ecs/world_state.hpp"

#include <algorithm>
#include <utility>

namespace throng {
namespace detail {
namespace {

ValueSnapshot snapshot_of(const BoxedValue& box) {
  if (box.get() == nullptr) return {};
  return {&box.type(), box.type().copyable ? BoxedValue(box.type(), box.get()) : BoxedValue()};
}

std::vector<ValueSnapshot> snapshots_of(const std::vector<BoxedValue>& boxes) {
  std::vector<ValueSnapshot> snapshots(boxes.size());
  std::ranges::transform(boxes, snapshots.begin(), snapshot_of);
  return snapshots;
}

/// Fills a new snapshot's columns, sharing with `previous` whatever has not changed.
class SnapshotBuilder {
 public:
  SnapshotBuilder(WorldState& world, const WorldSnapshot& previous, WorldSnapshot& snapshot)
      : world_(world), previous_(previous), snapshot_(snapshot) {}

  /// Takes the archetypes that have rows and are wanted, and of those the columns that are wanted.
  template <class WantsArchetype, class WantsColumn>
  void take_archetypes(const WantsArchetype& wants_archetype, const WantsColumn& wants_column) {
    const ArchetypeGraph& archetypes = world_.storage.archetypes();
    snapshot_.archetypes.resize(archetypes.size());
    for (std::size_t index = 0; index < archetypes.size(); ++index) {
      if (archetypes[index].size() == 0 || !wants_archetype(archetypes[index])) continue;
      take(archetypes[index], wants_column, element_or_none(previous_.archetypes, index), snapshot_.archetypes[index]);
    }
  }

  void take_entities() {
    const auto all = [](const auto& /*part*/) { return true; };
    take_archetypes(all, all);

    EntityTable& table = world_.storage.entities();
    snapshot_.slots = table.slots().size();
    snapshot_.free_ids = take(table.free_ids(), previous_.free_ids);
    snapshot_.retired = table.retired();

    for (const LifecycleTracker::TrackedType& tracked : world_.storage.lifecycle().by_type()) {
      const ColumnSnapshotPtr& previous = element_or_none(previous_.added_logs, snapshot_.added_logs.size());
      snapshot_.added_logs.push_back(tracked.added != nullptr ? take(tracked.added->versions(), previous) : nullptr);
    }
  }

  void take_events() {
    for (auto& [type, queue] : world_.events) {
      const auto previous = previous_.events.find(type);
      ValueList& events = queue.stamped_events(world_.storage.now());
      const ColumnSnapshotPtr taken =
          take(events, previous != previous_.events.end() ? previous->second.events : nullptr);
      snapshot_.events.emplace(type, EventQueueSnapshot{&events.type(), taken, queue.cursors()});
    }
  }

 private:
  template <class WantsColumn>
  void take(Archetype& archetype, const WantsColumn& wants_column, const ArchetypeSnapshot& previous,
            ArchetypeSnapshot& snapshot) {
    snapshot.pin = archetype.pin();
    Column& entities = archetype.entity_column();
    snapshot.entities = take({entities, entities, archetype.size()}, previous.entities);
    snapshot.columns.reserve(archetype.columns().size());
    for (Column& column : archetype.columns()) {
      const ColumnSnapshotPtr& earlier = element_or_none(previous.columns, snapshot.columns.size());
      snapshot.columns.push_back(wants_column(column) ? take({column, entities, archetype.size()}, earlier) : nullptr);
    }
  }

  ColumnSnapshotPtr take(const LiveColumn& live, const ColumnSnapshotPtr& previous) {
    if (previous != nullptr && previous->equals(live)) return previous;
    ColumnSnapshotPtr taken = std::make_shared<const ColumnSnapshot>(live, previous.get(), pool_for(live.column));
    snapshot_.copied_bytes += taken->copied_bytes();
    return taken;
  }

  std::shared_ptr<ChunkPool> pool_for(const Column& column) {
    if (column.type().is_tag || column.stride == 0) return nullptr;
    std::vector<std::shared_ptr<ChunkPool>>& pools = world_.snapshots.pools;
    const TypeInfo& type = column.type();
    if (type.index >= pools.size()) pools.resize(type.index + 1);
    if (pools[type.index] == nullptr) pools[type.index] = std::make_shared<ChunkPool>(type);
    return pools[type.index];
  }

  WorldState& world_;
  const WorldSnapshot& previous_;
  WorldSnapshot& snapshot_;
};

}  // namespace

std::shared_ptr<const WorldSnapshot> take_columns(WorldState& world, std::span<const TypeInfo* const> types) {
  const StructuralChange change(world, "take a snapshot");
  const auto is_wanted = [&](const Column& column) { return std::ranges::count(types, &column.type()) != 0; };
  const auto data = std::make_shared<WorldSnapshot>();
  const WorldSnapshot nothing;
  const std::shared_ptr<const WorldSnapshot> previous = world.snapshots.nearest();
  SnapshotBuilder(world, previous != nullptr ? *previous : nothing, *data)
      .take_archetypes([&](const Archetype& archetype) { return std::ranges::any_of(archetype.columns(), is_wanted); },
                       is_wanted);
  world.storage.advance_clock();
  return data;
}

const TypeInfo* find_uncopyable(const WorldState& world) {
  const TypeInfo* found = nullptr;
  const auto check_boxes = [&](const std::vector<BoxedValue>& boxes) {
    for (const BoxedValue& box : boxes) {
      if (box.get() == nullptr || box.type().copyable) continue;
      if (role_of(box.type()) != Role::derived || box.type().construct == nullptr) found = &box.type();
    }
  };
  check_boxes(world.resources);
  for (const auto& [name, system] : world.systems) check_boxes(system.locals);
  for (const auto& [index, queue] : world.events) {
    if (queue.events().size() != 0 && !queue.events().type().copyable) found = &queue.events().type();
  }
  for (std::size_t index = 0; index < world.storage.archetypes().size(); ++index) {
    const Archetype& archetype = world.storage.archetypes()[index];
    for (const Column& column : archetype.value_columns()) {
      if (archetype.size() != 0 && !column.type().copyable) found = &column.type();
    }
  }
  return found;
}

}  // namespace detail

std::size_t Snapshot::copied_bytes() const { return data_ != nullptr ? data_->copied_bytes : 0; }

Snapshot World::snapshot() {
  detail::WorldState& world = *state_;
  const detail::SuspendedOverlay simulated(*this);
  const detail::StructuralChange change(world, "take a snapshot", detail::StructuralChange::KeepingReferences{});
  if (const detail::TypeInfo* type = find_uncopyable(world)) {
    detail::misuse(
        "cannot take a snapshot of a world that holds a {}, which cannot be copied. Give it a copy constructor, "
        "or keep it outside the world. A resource or Local that can be rebuilt may use THRONG_DESCRIBE_DERIVED.",
        type->name);
  }

  world.held_references.prepare_snapshot(world);
  const auto data = std::make_shared<detail::WorldSnapshot>();
  data->world = world.snapshots.identity;
  data->resources = detail::snapshots_of(world.resources);
  for (const auto& [name, system] : world.systems) {
    data->systems.emplace_hint(data->systems.end(), name,
                               detail::SystemSnapshot{detail::snapshots_of(system.locals), system.last_run});
  }

  const detail::WorldSnapshot nothing;
  const std::shared_ptr<const detail::WorldSnapshot> previous = world.snapshots.nearest();
  detail::SnapshotBuilder builder(world, previous != nullptr ? *previous : nothing, *data);
  builder.take_entities();
  builder.take_events();

  world.snapshots.note_taken(data);
  world.storage.advance_clock();
  return Snapshot(data);
}

}  // namespace throng
