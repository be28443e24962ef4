// The private state of a World, which ties together the folders of this module:
//
// - storage/: archetype tables, the entity table and the hierarchy.
// - query/: cached queries, iteration and race checks.
// - commands/: deferred structural changes, events and scatters.
// - schedule/: the ordering of systems, and running them as jobs.
// - snapshot/: snapshots, restoring, loading and hashing.
// - reflect/: type descriptions, and what is built on them.
#pragma once

#include <throng/ecs/world.hpp>
#include <throng/jobs/handle.hpp>

#include "ecs/commands/command_stream.hpp"
#include "ecs/commands/playback.hpp"
#include "ecs/internal/events.hpp"
#include "ecs/internal/overlay.hpp"
#include "ecs/internal/values.hpp"
#include "ecs/query/query_cache.hpp"
#include "ecs/schedule/system_owner.hpp"
#include "ecs/snapshot/held_references.hpp"
#include "ecs/snapshot/snapshot_store.hpp"
#include "ecs/storage/archetype_gc.hpp"
#include "ecs/storage/storage.hpp"
#include "ecs/storage/structure_lock.hpp"
#include "jobs/internal/scope.hpp"

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace throng {
class Schedule;
}

namespace throng::detail {

class ScheduleTree;
struct Need;

/// The state that a world keeps for one system, run condition or fixed-step group.
struct SystemState {
  std::vector<BoxedValue> locals;

  /// The change version of the system's last run, or 0.
  Version last_run = 0;

  /// Whether the locals came from a file, and so perhaps from a version of the system with other parameters.
  bool was_loaded = false;

  /// Converts a loaded local whose numeric type has changed since the file was saved. A load sets it.
  void (*convert_locals)(const std::string& system, std::span<const Need> needs,
                         std::vector<BoxedValue>& locals) = nullptr;

  SystemOwner owner;

  // The rest matters only during a run.
  Version now = 0;
  std::vector<void*> slots;
  std::vector<Borrow> writable_values;
  std::vector<std::pair<const EventQueue*, EventQueue::Reader*>> readers;
  CommandStream commands;
  JobHandle job;
  bool passed = false;
  double seconds = 0;
};

struct WorldState {
  WorldState(World& holder, Scheduler& jobs) : owner(&holder), scheduler(jobs) {}

  [[nodiscard]] static WorldState& of(const World& world) { return *world.state_; }

  /// Returns a resource, or null if the world lacks it.
  [[nodiscard]] void* find_resource(const TypeInfo& type) const {
    return type.index < resources.size() ? resources[type.index].get() : nullptr;
  }

  /// Returns memory for a resource, after destroying any old value. The caller constructs the new one.
  [[nodiscard]] void* allocate_resource(const TypeInfo& type);
  void erase_resource(const TypeInfo& type);

  /// The tree of the `MainSchedule`, or null if there is none.
  [[nodiscard]] const ScheduleTree* main_tree() const;

  void remove_overlay() const {
    if (overlay != nullptr) [[unlikely]]
      overlay->remove();
  }

  void notify_observers();

  /// Notifies the observers that every component is being removed.
  void notify_world_destroyed();

  World* owner;
  Scheduler& scheduler;
  StructureLock lock;

  /// The resources, by type index. They are declared before the storage, so that they outlive the components.
  std::vector<BoxedValue> resources;
  std::map<std::string, SystemState, std::less<>> systems;
  EventQueues events;
  Storage storage;
  QueryCache queries{*this};

  GcTriggers gc_triggers;
  SnapshotStore snapshots;
  HeldReferences held_references;

  /// The overlay that is applied, or null.
  WorldOverlay* overlay = nullptr;
  std::weak_ptr<const Schedule* const> main_schedule;

  /// The change version of the last restore or load.
  Version last_restore = 0;
  std::uint64_t observers_made = 0;

  /// The data version to which a load last migrated this world. Saves record it by default.
  std::optional<std::uint32_t> data_version;

  PlaceholderSeeds placeholder_seeds;
  CommandStore system_commands{*this};
  Playback playback{*this};

  /// A hook for `verify`. If it is set, systems run one at a time, and it is called after each system and after each
  /// system's commands.
  std::function<void(std::string_view system)> after_system;

  // Scratch arrays, which are kept so that a steady frame allocates nothing.
  std::vector<SystemState*> running_systems;
  std::vector<JobHandle> dependencies;
  std::vector<Entity> entities_to_destroy;
};

/// Reports why a component could not be accessed. If the entity has it, a lookup's filter hid it.
[[noreturn, gnu::cold]] void report_missing_component(const WorldState& world, Entity entity, const TypeInfo& type);

/// Reports misuse if the running batch is not the first of its parallel loop to change the world.
[[gnu::noinline]] void check_one_batch_changes(WorldState& world, const char* action);

/// A scope guard for a change to the storage. It checks that the change is allowed, and afterwards brings the queries
/// up to date.
class StructuralChange {
 public:
  /// Selects the constructor for a snapshot, which needs exclusive access but leaves references valid.
  struct KeepingReferences {};

  StructuralChange(WorldState& world, const char* action, KeepingReferences /*unused*/) : world_(world) {
    if (JobScope::current() != nullptr) [[unlikely]]
      check_one_batch_changes(world, action);
    world.lock.begin_change(action);
    world.remove_overlay();
  }
  StructuralChange(WorldState& world, const char* action) : StructuralChange(world, action, {}) {
    if (!world.held_references.empty()) [[unlikely]]
      world.held_references.release(world);
  }
  ~StructuralChange() {
    if (!world_.storage.archetypes().new_archetypes().empty()) [[unlikely]]
      register_new_archetypes(world_);
    world_.lock.end_change();
  }
  StructuralChange(const StructuralChange&) = delete;
  StructuralChange& operator=(const StructuralChange&) = delete;

 private:
  WorldState& world_;
};

}  // namespace throng::detail
