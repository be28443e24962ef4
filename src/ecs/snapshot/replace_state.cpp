// Replaces a world's state with a detached one, as loading a save does.
#include <throng/ecs/time.hpp>

#include "core/internal/assert.hpp"
#include "ecs/internal/world_access.hpp"
#include "ecs/schedule/schedule_tree.hpp"
#include "ecs/world_state.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace throng::detail {
namespace {

class StateReplacer {
 public:
  /// Reserves a range of new change versions for the ranks, so that no snapshot mistakes a loaded chunk for its own.
  StateReplacer(DetachedWorld& contents, WorldState& world, const ReplaceOptions& options)
      : contents_(contents), options_(options), world_(world), storage_(world.storage) {
    for (const auto& [name, system] : contents.systems) top_rank_ = std::max<Version>(top_rank_, system.last_run);
    storage_.advance_clock();
    lowest_ = world.last_restore = storage_.now();
    storage_.set_clock(lowest_ + top_rank_ + 1);
  }

  void install() {
    for (std::size_t index = 0; index < storage_.archetypes().size(); ++index)
      storage_.clear(storage_.archetypes()[index]);
    install_unused_ids();
    install_additions();
    for (const auto& table : contents_.tables) install_table(*table);
    install_resources();
    install_systems();
    install_events();
  }

 private:
  [[nodiscard]] Version version_of(Version rank) const { return lowest_ + std::min(rank, top_rank_); }

  void install_unused_ids() {
    EntityTable& ids = storage_.entities();
    ValueList& free = ids.free_ids();
    free.set_size(0);
    ids.resize(0);
    ids.resize(contents_.indices());
    std::ranges::copy(contents_.free_ids, reinterpret_cast<Entity*>(free.append(contents_.free_ids.size())));
    free.column().note_writes(0, free.size(), lowest_);
    for (const Entity id : contents_.free_ids) ids.mark_free(id);
    ids.retired() = contents_.retired_indices;
    for (const std::uint32_t index : ids.retired()) ids.set_location({index, last_generation}, EntitySlot::unused, 0);
  }

  void install_additions() {
    LifecycleTracker& lifecycle = storage_.lifecycle();
    for (const LifecycleTracker::TrackedType& tracked : lifecycle.by_type()) {
      if (tracked.added != nullptr) tracked.added->restart(contents_.indices(), version_of(top_rank_));
    }
    for (const auto& [type, ranks] : contents_.additions) {
      const std::span<Version> versions =
          lifecycle.log_for_queries(*type, contents_.indices(), version_of(top_rank_)).versions().as<Version>();
      std::ranges::fill(versions, lowest_);
      std::ranges::transform(ranks, versions.begin(), [this](std::uint32_t rank) { return version_of(rank); });
    }
  }

  void install_table(Archetype& table) {
    Archetype& archetype = storage_.archetypes().archetype_with(keys_of(table));
    const IndexRange rows{archetype.size(), archetype.size() + table.size()};
    THRONG_ASSERT(archetype.columns().size() == table.columns().size());
    rows.begin == 0 ? take_columns(archetype, table) : append_rows(archetype, table);
    storage_.entities().set_locations(archetype.entities().subspan(rows.begin), archetype.index(), rows.begin);
    storage_.lifecycle().queue_additions(archetype, rows, nullptr);
  }

  void take_columns(Archetype& archetype, Archetype& table) const {
    const std::size_t rows = table.size();
    const auto take = [&](Column& column, Column& loaded) {
      const Version* ranks = loaded.written;
      column.type().is_shared ? column.reserve(rows, 0) : column.swap_rows(loaded);
      std::transform(ranks, ranks + chunks_in(rows), column.written, [this](Version rank) { return version_of(rank); });
    };
    take(archetype.entity_column(), table.entity_column());
    for (Column& loaded : table.columns()) take(*archetype.find(loaded.type()), loaded);
    archetype.set_size(rows);
    table.set_size(0);
  }

  /// The rows do not line up with their old chunks, so a chunk takes the latest version of any of its rows.
  void append_versions(const Column& column, std::size_t first_row, const Column& loaded, std::size_t rows) const {
    std::fill(column.written + chunks_in(first_row), column.written + chunks_in(first_row + rows), lowest_);
    for (std::size_t start = 0; start < rows; start += chunk_rows) {
      for (const std::size_t row : {start, std::min(start + chunk_rows, rows) - 1}) {
        Version& version = column.written[(first_row + row) / chunk_rows];
        version = std::max(version, version_of(loaded.written[start / chunk_rows]));
      }
    }
  }

  /// Appends a table to an archetype that already has rows, as when migrations give two tables the same components.
  void append_rows(Archetype& archetype, Archetype& table) const {
    const Version last_arrival = archetype.entity_column().written[(archetype.size() - 1) / chunk_rows];
    const std::size_t first_row = archetype.append_rows(table.size(), last_arrival);
    append_versions(archetype.entity_column(), first_row, table.entity_column(), table.size());
    std::ranges::copy(table.entities(), archetype.entities().subspan(first_row).begin());
    for (const Column& loaded : table.columns()) {
      const Column& column = *archetype.find(loaded.type());
      append_versions(column, first_row, loaded, table.size());
      if (column.has_row_values()) relocate_values(column.type(), column.at(first_row), loaded.data, table.size());
      for (std::size_t row = 0; column.type().switchable && row < table.size(); ++row) {
        column.put_switch(first_row + row, loaded.is_on(row));
      }
    }
    table.set_size(0);
  }

  /// Replaces the resources. One that the world already has keeps its address.
  void install_resources() {
    for (BoxedValue& box : world_.resources) {
      if (box.get() == nullptr) continue;
      const TypeInfo& type = box.type();
      const bool is_loaded =
          std::ranges::any_of(contents_.resources, [&](const BoxedValue& loaded) { return &loaded.type() == &type; });
      if (is_loaded || options_.keeps_resource(type)) continue;
      if (role_of(type) != Role::derived && &type != &type_of<Time>()) {
        box = {};
      } else if (type.construct != nullptr) {
        type.construct(world_.allocate_resource(type));
      }
    }
    for (const BoxedValue& loaded : contents_.resources)
      move_values(loaded.type(), world_.allocate_resource(loaded.type()), loaded.get());
  }

  void install_systems() {
    for (auto& [name, system] : world_.systems) {
      system.locals.clear();
      system.last_run = 0;
    }
    for (auto& [name, loaded] : contents_.systems) {
      SystemState& system = world_.systems[name];
      system.locals = std::move(loaded.locals);
      system.last_run = loaded.last_run != 0 ? version_of(loaded.last_run - 1) : 0;
      system.was_loaded = true;
      system.convert_locals = options_.convert_locals;
    }
  }

  void install_events() {
    world_.events = std::move(contents_.events);
    const ScheduleTree* main = world_.main_tree();
    if (main == nullptr) return;
    for (auto& [type, queue] : world_.events) {
      for (const auto& [system, reader] : std::map(queue.readers())) {
        if (main->find_any(system) == nullptr) queue.remove_reader(system);
      }
    }
  }

  DetachedWorld& contents_;
  const ReplaceOptions& options_;
  WorldState& world_;
  Storage& storage_;
  Version lowest_ = 0;
  Version top_rank_ = 0;
};

}  // namespace

void WorldAccess::replace_state(DetachedWorld& state, const ReplaceOptions& options) const {
  const StructuralChange change(*world_, "load a save");
  StateReplacer(state, *world_, options).install();
  if constexpr (assertions_are_on) world_->storage.validate_tables();
}

}  // namespace throng::detail
