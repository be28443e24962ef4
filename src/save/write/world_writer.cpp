// Walks a world's state, and writes each part of it as sections and directory entries.
#include "save/write/world_writer.hpp"

#include <throng/ecs/world.hpp>

#include "core/internal/assert.hpp"
#include "ecs/internal/main_schedule.hpp"
#include "ecs/internal/overlay.hpp"
#include "ecs/internal/type_name.hpp"
#include "ecs/internal/type_registry.hpp"
#include "ecs/internal/world_access.hpp"
#include "save/read/type_matching.hpp"
#include "save/write/value_writer.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace throng::detail::save {
namespace {

class WorldWriter {
 public:
  WorldWriter(const World& world, const SaveOptions& options, SavedSystems systems, ByteSink sink)
      : owner_(world),
        saved_systems_(systems),
        world_(world),
        all_entities_(world.query<Including<Prefab, Disabled>>()),
        options_(options),
        blocks_(directory_, std::move(sink), options.compress) {
    for (const SystemView& system : world_.systems()) {
      if (system.last_run != 0 && is_saved(system.name)) last_runs_.push_back(system.last_run);
    }
    std::ranges::sort(last_runs_);
  }

  SaveReport write() {
    directory_.version = options_.version.value_or(world_.data_version().value_or(no_version));
    for (const auto& [key, text] : options_.notes) directory_.notes.push_back({key, text});
    if (!options_.leave_out.empty()) list_left_out_containers();
    WorldAccess::for_each_archetype(all_entities_, [this](const Archetype& archetype) {
      if (archetype.size() != 0) write_table(archetype);
    });
    if (directory_.tables.size() > max_archetypes)
      fault("it has more than {} combinations of components and shared values", max_archetypes);
    directory_.free_ids = blocks_.section_of(world_.free_ids());
    directory_.retired_indices = blocks_.section_of(world_.retired_indices());
    write_resources();
    write_systems();
    write_queues();
    write_additions();
    if (!losses_.empty() && !options_.allow_losses) {
      fault("it would lose data: {}. Describe what is missing, or name it in SaveOptions::leave_out",
            fmt::join(losses_, "; "));
    }
    values_.write_pools();
    blocks_.end_file();
    return {{losses_.begin(), losses_.end()}};
  }

 private:
  /// Type indices differ from run to run, so anything that the world keeps by type is sorted by name for the file.
  template <class T>
  using ByName = std::multimap<std::string_view, T>;

  [[nodiscard]] bool is_saved(std::string_view system) const {
    return saved_systems_ == SavedSystems::all || is_simulation_system(owner_, system);
  }

  /// The number of systems whose last run came before this change version.
  [[nodiscard]] std::uint32_t rank_of(Version version) const {
    return static_cast<std::uint32_t>(std::ranges::lower_bound(last_runs_, version) - last_runs_.begin());
  }

  /// The type's index in `Directory::types`. It is added on first use.
  std::uint32_t type_index_of(const TypeInfo& type) {
    const auto [entry, is_new] = type_indices_.try_emplace(&type, type_indices_.size());
    if (!is_new) return entry->second;
    const bool has_described_name = type.description != nullptr && type.description->is_declared;
    if (has_described_name && !described_names_.insert(type.name).second) {
      fault("two types in the world are described as {:?}. Rename one", type.name);
    }
    directory_.types.push_back({std::string(type.name), std::string(has_described_name ? "" : type.spelling), no_layout,
                                type.is_shared, role_of(type) == Role::derived});
    return entry->second;
  }

  /// Whether `SaveOptions::leave_out` names the type. A standard container matches by its described
  /// name or its C++ name.
  [[nodiscard]] bool is_left_out(const TypeInfo& type) const {
    if (type.is_tag || (type.description != nullptr && !is_standard_container(*type.description))) return false;
    return std::ranges::any_of(options_.leave_out, [&](const std::string& name) {
      return name == type.name || name == without_anonymous_namespaces(type.spelling);
    });
  }

  /// Records the excluded types, even those that this world lacks, so that a load leaves such resources unchanged.
  void list_left_out_containers() {
    std::set<std::string> names;
    for (const TypeInfo* type : registered_types()) {
      if (type->description != nullptr && is_left_out(*type)) names.emplace(type->name);
    }
    directory_.left_out.assign(names.begin(), names.end());
  }

  /// Whether to save the type. One without a description is recorded as a loss, unless it is a tag and so has no value.
  bool can_save(const TypeInfo& type) {
    if (is_left_out(type)) return false;
    if (type.is_tag || type.description != nullptr) return true;
    losses_.insert(fmt::format("{} has no description", type.name));
    return false;
  }

  StoredValues write_values(const TypeInfo& type, const void* values, std::size_t count) {
    const std::uint32_t type_index = type_index_of(type);
    THRONG_ASSERT(type_index < directory_.types.size());
    if (type.is_tag || role_of(type) == Role::derived || count == 0) return {type_index, {}};
    THRONG_ASSERT(type.description != nullptr && values != nullptr);
    if (type.construct == nullptr && type.move != nullptr) {
      fault("{} could not be loaded again. Give it a default constructor", type.name);
    }
    directory_.types[type_index].layout = values_.layout_of(*type.description);
    return {type_index, values_.write(*type.description, {static_cast<const std::byte*>(values), count * type.size})};
  }

  /// Writes a section, or returns an empty one if every value is zero.
  template <class T>
  Section unless_all_zero(std::span<T> values) {
    return std::ranges::all_of(values, [](T value) { return value == T{}; }) ? Section{} : blocks_.section_of(values);
  }

  Section write_ranks(const Archetype& archetype, const Column& column) {
    std::vector<std::uint32_t> ranks(chunks_in(archetype.size()));

    // Derived values are loaded as their defaults, which every system must see as a change.
    const bool is_derived = role_of(column.type()) == Role::derived;
    for (std::size_t chunk = 0; chunk < ranks.size(); ++chunk) {
      ranks[chunk] = rank_of(is_derived ? world_.now() : archetype.version_of(column, chunk));
    }
    return unless_all_zero(std::span(ranks));
  }

  void write_table(const Archetype& archetype) {
    THRONG_ASSERT(archetype.size() != 0);
    StoredTable table{blocks_.section_of(archetype.entities()), write_ranks(archetype, archetype.entity_column()), {}};
    for (const Column& column : archetype.columns()) {
      const TypeInfo& type = column.type();
      if (!can_save(type)) continue;
      StoredColumn& stored = table.columns.emplace_back();
      stored.values = write_values(type, column.data, type.is_shared ? 1 : archetype.size());
      if (type.switchable) {
        stored.off_bits =
            unless_all_zero(std::span(reinterpret_cast<const std::byte*>(column.off_bits), (archetype.size() + 7) / 8));
      }
      stored.ranks = write_ranks(archetype, column);
    }
    directory_.tables.push_back(std::move(table));
  }

  void write_box(const BoxedValue& box, std::vector<StoredValues>& into) {
    if (can_save(box.type())) into.push_back(write_values(box.type(), box.get(), 1));
  }

  void write_resources() {
    ByName<const BoxedValue*> resources;
    for (const BoxedValue& box : world_.resources()) {
      if (box.get() == nullptr) continue;
      const Description* description = box.type().description;
      if (description == nullptr || !description->is_presentation_only) resources.emplace(box.type().name, &box);
    }
    for (const auto& [name, box] : resources) write_box(*box, directory_.resources);
  }

  void write_systems() {
    for (const SystemView& system : world_.systems()) {
      if ((system.last_run == 0 && system.locals.empty()) || !is_saved(system.name)) continue;
      StoredSystem stored{std::string(system.name), system.last_run != 0 ? rank_of(system.last_run) + 1 : 0, {}};
      for (const BoxedValue& local : system.locals) write_box(local, stored.locals);
      directory_.systems.push_back(std::move(stored));
    }
  }

  void write_queues() {
    ByName<const EventQueue*> queues;
    for (const auto& [index, queue] : world_.events()) queues.emplace(queue.events().type().name, &queue);
    for (const auto& [name, queue] : queues) write_queue(*queue);
  }

  void write_queue(const EventQueue& queue) {
    // The events before `first` wait only for systems that are not saved.
    std::vector<StoredReader> readers;
    std::size_t first = saved_systems_ == SavedSystems::all ? 0 : queue.first_recent();
    for (const auto& [system, reader] : queue.readers()) {
      if (!is_saved(system)) continue;
      readers.push_back({system, reader.next, reader.idle_runs});
      first = std::min(first, reader.next);
    }
    for (StoredReader& reader : readers) reader.next -= first;

    // An empty queue is saved too if it has readers, so that the loaded world goes on keeping events for them.
    const ValueList& events = queue.events();
    const std::size_t count = events.size() - first;
    if (count == 0 ? readers.empty() || !events.type().is_loaded : !can_save(events.type())) return;
    directory_.queues.push_back({write_values(events.type(), events.at(first), count), count,
                                 queue.first_recent() - first, queue.first_since_run() - first, std::move(readers)});
  }

  void write_additions() {
    ByName<const TypeInfo*> types;
    for (const TypeInfo* type : world_.types_with_tracked_additions()) {
      if (type->is_loaded) types.emplace(type->name, type);
    }
    for (const auto& entry : types) {
      const TypeInfo* type = entry.second;
      std::vector<std::uint32_t> ranks(world_.entity_slots().size());
      WorldAccess::for_each_archetype(all_entities_, [&](const Archetype& archetype) {
        if (archetype.find(*type) == nullptr) return;
        for (const Entity entity : archetype.entities())
          ranks[entity.index()] = rank_of(world_.version_of_addition(entity, *type));
      });
      directory_.additions.push_back({type_index_of(*type), unless_all_zero(std::span(ranks))});
    }
  }

  const World& owner_;
  SavedSystems saved_systems_;
  WorldAccess world_;
  AnyQuery all_entities_;
  const SaveOptions& options_;

  /// The change version of the last run of each system that has run, sorted.
  std::vector<Version> last_runs_;
  Directory directory_;
  BlockWriter blocks_;
  std::set<std::string> losses_;
  ValueWriter values_{directory_, blocks_, losses_};
  std::map<const TypeInfo*, std::uint32_t> type_indices_;

  /// The described names that have been written. Two types may not share one.
  std::set<std::string_view> described_names_;
};

}  // namespace

Result<SaveReport> write_world(const World& world, const SaveOptions& options, SavedSystems systems, ByteSink sink) {
  WorldAccess(world).check_readable("save the world");
  const SuspendedOverlay simulated(world);
  return catch_fault([&] { return WorldWriter(world, options, systems, std::move(sink)).write(); });
}

}  // namespace throng::detail::save
