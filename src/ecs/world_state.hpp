#pragma once

#include <throng/core/detail/spin_lock.hpp>
#include <throng/jobs/handle.hpp>

#include "ecs/command_stream.hpp"
#include "ecs/playback.hpp"
#include "ecs/query_state.hpp"
#include "ecs/storage.hpp"
#include "ecs/structure_lock.hpp"
#include "ecs/values.hpp"

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace throng {
class Scheduler;
}

namespace throng::detail {

/// What a world keeps for one system.
struct SystemState {
  std::vector<BoxedValue> locals;

  // The rest matters only during a run.
  std::vector<void*> slots;
  CommandStream commands;
  JobHandle job;
  double seconds = 0;
};

struct WorldState {
  explicit WorldState(Scheduler& jobs) : scheduler(jobs) {}

  /// Safe from many threads, as the bodies of parallel queries may call it.
  QueryState& query(const Signature& signature);

  /// Shows the archetypes made since the last call to every query.
  void update_queries() {
    if (archetypes_in_queries != storage.archetypes().size()) [[unlikely]]
      match_new_archetypes();
  }
  void match_new_archetypes();

  /// Null if there is none.
  [[nodiscard]] void* find_resource(const TypeInfo& type) const {
    return type.index < resources.size() ? resources[type.index].get() : nullptr;
  }

  Scheduler& scheduler;
  StructureLock lock;

  /// By type index. They come before the storage, so that they outlive the components.
  std::vector<BoxedValue> resources;
  std::map<std::string, SystemState, std::less<>> systems;
  Storage storage;

  /// By signature index.
  std::vector<std::unique_ptr<QueryState>> queries;
  SpinLock queries_lock;
  std::size_t archetypes_in_queries = 0;

  std::atomic<std::uint32_t> spawning_streams{0};
  CommandStore system_commands{spawning_streams};
  Playback playback{storage};

  // Scratch for `Schedule::run`, kept so that a run allocates nothing.
  std::vector<SystemState*> running_systems;
  std::vector<JobHandle> dependencies;
};

/// Brackets a change to the storage: checks that it is allowed, and afterwards brings the queries up to date.
class StructuralChange {
 public:
  StructuralChange(WorldState& world, const char* action) : world_(world) { world.lock.begin_change(action); }
  ~StructuralChange() {
    world_.update_queries();
    world_.lock.end_change();
  }
  StructuralChange(const StructuralChange&) = delete;
  StructuralChange& operator=(const StructuralChange&) = delete;

 private:
  WorldState& world_;
};

}  // namespace throng::detail
