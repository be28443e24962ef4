// Snapshots, for rollback.
//
// A snapshot is an immutable copy of a world, with structural sharing at the level of chunks. Every chunk has a change
// version, so taking a snapshot copies only the chunks whose version differs from the previous snapshot's, and
// restoring one copies only those back. Resources and locals have no versions, and are copied whole.
#pragma once

#include "ecs/internal/events.hpp"
#include "ecs/internal/values.hpp"
#include "ecs/snapshot/column_snapshot.hpp"

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace throng::detail {

struct WorldState;

/// A column that did not change at all is shared whole between snapshots.
using ColumnSnapshotPtr = std::shared_ptr<const ColumnSnapshot>;

/// A resource or a local.
struct ValueSnapshot {
  /// The value's type, or null if there was no value.
  const TypeInfo* type = nullptr;

  /// The copy. It is empty for a derived value that cannot be copied.
  BoxedValue value = {};
};

struct ArchetypeSnapshot {
  /// The entity column, or null if the archetype had no rows.
  ColumnSnapshotPtr entities;
  std::vector<ColumnSnapshotPtr> columns;

  /// Keeps the archetype, and so its index, from being collected.
  std::shared_ptr<const char> pin;
};

struct EventQueueSnapshot {
  const TypeInfo* type = nullptr;
  ColumnSnapshotPtr events;
  EventQueue::Cursors cursors;
};

struct SystemSnapshot {
  std::vector<ValueSnapshot> locals;
  Version last_run = 0;
};

/// The data of a `Snapshot`. Archetypes and types are identified by their run-time indices.
struct WorldSnapshot {
  std::shared_ptr<const char> world;
  std::size_t copied_bytes = 0;

  std::vector<ValueSnapshot> resources;
  std::map<std::string, SystemSnapshot, std::less<>> systems;
  std::map<std::uint32_t, EventQueueSnapshot> events;

  std::vector<ArchetypeSnapshot> archetypes;
  std::size_t slots = 0;
  ColumnSnapshotPtr free_ids;
  std::vector<std::uint32_t> retired;
  std::vector<ColumnSnapshotPtr> added_logs;
};

/// Takes only the columns of some types, with their archetypes' entities. The result cannot be restored.
[[nodiscard]] std::shared_ptr<const WorldSnapshot> take_columns(WorldState& world,
                                                                std::span<const TypeInfo* const> types);

/// Returns an element, or a default one if `index` is past the end.
template <class T>
const T& element_or_none(const std::vector<T>& all, std::size_t index) {
  static const T none{};
  return index < all.size() ? all[index] : none;
}

}  // namespace throng::detail
