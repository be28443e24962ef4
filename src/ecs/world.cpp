// The public calls on a world's entities and components. Each checks that it is allowed, and forwards to the storage.
#include <throng/ecs/time.hpp>
#include <throng/ecs/world.hpp>

#include "core/internal/assert.hpp"
#include "core/internal/misuse.hpp"
#include "ecs/internal/value_text.hpp"
#include "ecs/query/access_check.hpp"
#include "ecs/query/bulk_operations.hpp"
#include "ecs/world_state.hpp"
#include "jobs/internal/scope.hpp"

#include <utility>

namespace throng {

using detail::Signature;
using detail::StructuralChange;
using detail::TypeInfo;

namespace {

[[noreturn, gnu::cold, gnu::noinline]] void report_dead(Entity entity, const char* action) {
  detail::misuse("cannot {} {}, which is not alive. Check World::alive first.", action, detail::entity_text(entity));
}

detail::EntitySlot live_slot(const detail::WorldState& world, Entity entity, const char* action) {
  const detail::EntitySlot* slot = world.storage.entities().find(entity);
  if (slot == nullptr) report_dead(entity, action);
  return *slot;
}

/// Returns a component after the race checks, or null if the entity is dead or lacks it. A writable reference is
/// recorded in `HeldReferences`.
[[gnu::always_inline]] inline void* access_component(detail::WorldState& world, Entity entity, const TypeInfo& type,
                                                     bool writes) {
  // No access can race if it is outside any job, and no job has borrowed a query.
  const bool is_in_job = detail::JobScope::current() != nullptr;
  if (is_in_job || world.lock.is_lending()) [[unlikely]]
    check_access(world, entity, type, writes);

  const detail::EntitySlot* slot = world.storage.entities().find(entity);
  if (slot == nullptr) return nullptr;
  const detail::Archetype& archetype = world.storage.archetypes()[slot->archetype];
  detail::Column* column = archetype.find(type);
  if (column == nullptr) return nullptr;
  if (writes) {
    column->note_write(slot->row, world.storage.now());
    if (world.lock.is_changing() || type.is_tag) return column->at(slot->row);
    if (!is_in_job) {
      world.held_references.add(archetype, *column, slot->row);
    } else if (!world.lock.has_systems()) {
      world.held_references.add_any_written_at(world.storage.now());
    }
  }
  return column->at(slot->row);
}

}  // namespace

void detail::report_missing_component(const WorldState& world, Entity entity, const TypeInfo& type) {
  const char* cause = world.storage.find(entity, type, false) != nullptr ? "the Lookup's filters hide" : "has none";
  misuse("cannot reach the {} of {}, which {}. Check has(), or use try_get, where that can happen.", type.name,
         entity_text(entity), world.storage.entities().find(entity) != nullptr ? cause : "is not alive");
}

void detail::hold_reference(const QueryHandle& query, Entity entity, const TypeInfo& type) {
  WorldState& world = query.state->world;
  if (JobScope::current() == nullptr) {
    access_component(world, entity, type, /*writes=*/true);
  } else if (!world.lock.has_systems()) {
    world.held_references.add_any_written_at(world.storage.now());
  }
}

World::World(Scheduler& scheduler) : state_(std::make_unique<detail::WorldState>(*this, scheduler)) {
  set_resource(Time{});
}

World::~World() {
  if (state_ == nullptr) return;
  state_->lock.begin_change("destroy the world");
  state_->remove_overlay();
  state_->notify_world_destroyed();
}

World::World(World&& other) noexcept : state_(std::move(other.state_)) {
  if (state_ != nullptr) state_->owner = this;
}

World& World::operator=(World&& other) noexcept {
  World incoming(std::move(other));
  const World replaced(std::move(*this));
  state_ = std::move(incoming.state_);
  if (state_ != nullptr) state_->owner = this;
  return *this;
}

Scheduler& World::scheduler() const { return state_->scheduler; }

[[gnu::flatten]] Entity World::create(const Signature& bundle, void** addresses) {
  const StructuralChange change(*state_, "spawn an entity");
  return state_->storage.spawn(bundle, addresses);
}

std::span<const Entity> World::create(const Signature& bundle, std::size_t count, void** addresses) {
  const StructuralChange change(*state_, "spawn an entity");
  return state_->storage.spawn(bundle, count, addresses);
}

void World::reserve_rows(const Signature& bundle, std::size_t count) {
  const StructuralChange change(*state_, "reserve room");
  state_->storage.reserve(bundle, count);
}

std::span<const Entity> World::clone(Entity prefab, const Signature& bundle, std::size_t count, void** addresses) {
  const StructuralChange change(*state_, "instantiate a prefab");
  return state_->storage.instantiate(prefab, live_slot(*state_, prefab, "instantiate"), bundle, count, addresses);
}

void World::destroy(Entity entity) {
  const StructuralChange change(*state_, "destroy an entity");
  state_->storage.destroy(entity);
}

void World::destroy(std::span<const Entity> entities) {
  const StructuralChange change(*state_, "destroy entities");

  // The span is copied, because it may point into the rows that are about to move.
  state_->entities_to_destroy.assign(entities.begin(), entities.end());
  state_->storage.destroy_each(state_->entities_to_destroy);
}

[[gnu::flatten]] void World::attach(Entity entity, const Signature& bundle, void** addresses) {
  const StructuralChange change(*state_, "add a component");
  state_->storage.add(entity, live_slot(*state_, entity, "add a component to"), bundle, addresses);
}

[[gnu::flatten]] void World::detach(Entity entity, const Signature& bundle) {
  const StructuralChange change(*state_, "remove a component");
  state_->storage.remove(entity, live_slot(*state_, entity, "remove a component from"), bundle);
}

void World::attach(const AnyQuery& query, const Signature& bundle, void* const* values) {
  const StructuralChange change(*state_, "add a component");
  add_to_matches(*state_, query.handle_, bundle, values);
}

void World::detach(const AnyQuery& query, const Signature& bundle) {
  const StructuralChange change(*state_, "remove a component");
  remove_from_matches(*state_, query.handle_, bundle);
}

void World::destroy(const AnyQuery& query) {
  const StructuralChange change(*state_, "destroy entities");
  destroy_matches(*state_, query.handle_);
}

void World::disable(Entity entity) {
  const StructuralChange change(*state_, "disable an entity");
  live_slot(*state_, entity, "disable");
  state_->storage.set_disabled(entity, true);
}

void World::enable(Entity entity) {
  const StructuralChange change(*state_, "enable an entity");
  live_slot(*state_, entity, "enable");
  state_->storage.set_disabled(entity, false);
}

void World::set_parent(Entity child, Entity parent) {
  const StructuralChange change(*state_, "set a parent");
  live_slot(*state_, child, "set the parent of");
  if (parent) live_slot(*state_, parent, "give a child to");
  state_->storage.set_parent(child, parent);
}

Entity World::parent_of(Entity entity) const { return state_->storage.parent_of(entity); }

bool World::is_within(Entity entity, Entity ancestor) const { return state_->storage.is_within(entity, ancestor); }

std::vector<Entity> World::move_from(World& source, std::span<const Entity> entities) {
  if (&source == this)
    detail::misuse("cannot move entities from a world to itself. Call move_from on the world that is to get them.");
  source.state_->lock.check_unlocked("move entities out");

  // The span is copied, because it may point into the rows that are about to move, or into a list that an observer
  // changes.
  const std::vector<Entity> moving(entities.begin(), entities.end());
  source.notify_observers();

  const StructuralChange arriving(*state_, "move entities in");
  const StructuralChange leaving(*source.state_, "move entities out");
  for (const Entity entity : moving) live_slot(*source.state_, entity, "move");
  return state_->storage.move_from(source.state_->storage, source, moving);
}

void World::shrink_to_fit() {
  const StructuralChange change(*state_, "shrink the world");
  collect_archetypes(*state_, detail::GcMode::all_empty);
  state_->storage.shrink_to_fit();
  for (auto& [type, queue] : state_->events) queue.shrink_to_fit();
  state_->snapshots.release_spare();
  state_->system_commands.memory.release();
  state_->entities_to_destroy = std::vector<Entity>();
  if constexpr (detail::assertions_are_on) state_->storage.validate_tables();
}

bool World::alive(Entity entity) const { return state_->storage.entities().find(entity) != nullptr; }

std::size_t World::entity_count() const { return state_->storage.entities().live(); }

bool World::has_component(Entity entity, const TypeInfo& type) const {
  return state_->storage.find(entity, type, false) != nullptr;
}

void* World::find_component(Entity entity, const TypeInfo& type, bool writes) const {
  return access_component(*state_, entity, type, writes);
}

void* World::component(Entity entity, const TypeInfo& type, bool writes) const {
  if (void* found = access_component(*state_, entity, type, writes)) [[likely]]
    return found;
  detail::report_missing_component(*state_, entity, type);
}

detail::QueryHandle World::query_handle(const Signature& signature) const {
  return {&state_->queries.get(signature), &clock()};
}

const detail::LookupTable& World::lookup_table(const Signature& signature) const {
  return state_->queries.get(signature);
}

const detail::Version& World::clock() const { return state_->storage.now(); }

ChangeMark World::mark() {
  check_alone(*state_, "mark a moment");
  return ChangeMark(state_->storage.advance_clock());
}

void* World::allocate_event(const TypeInfo& type) {
  check_alone(*state_, "send an event");
  return state_->events.of(type).append(1);
}

std::span<const std::byte> World::recent_events(const TypeInfo& type) const {
  const detail::EventQueue* queue = state_->events.find(type);
  return queue != nullptr ? queue->events().bytes_from(queue->first_recent()) : std::span<const std::byte>();
}

}  // namespace throng
