#include <throng/ecs/time.hpp>
#include <throng/ecs/world.hpp>

#include "core/misuse.hpp"
#include "ecs/world_hash.hpp"
#include "ecs/world_state.hpp"

#include <mutex>
#include <string>

namespace throng {

using detail::Signature;
using detail::StructuralChange;
using detail::TypeInfo;

namespace {

std::string spelling_of(Entity entity) {
  if (!entity) return "the null entity";
  if (detail::is_placeholder(entity)) return "a pending entity's placeholder";
  return fmt::format("entity {} (generation {})", entity.index(), entity.generation());
}

detail::Storage::Slot live_slot(const detail::WorldState& world, Entity entity, const char* action) {
  const detail::Storage::Slot* slot = world.storage.entities().find(entity);
  if (slot == nullptr) {
    detail::misuse("cannot {} {}, which is not alive. Check World::alive first.", action, spelling_of(entity));
  }
  return *slot;
}

}  // namespace

detail::QueryState& detail::WorldState::query(const Signature& signature) {
  const std::scoped_lock locked(queries_lock);
  if (signature.index >= queries.size()) queries.resize(signature.index + 1);
  std::unique_ptr<QueryState>& state = queries[signature.index];
  if (state == nullptr) {
    state = std::make_unique<QueryState>(*this, signature);
    state->update(storage.archetypes());
  }
  return *state;
}

void detail::WorldState::match_new_archetypes() {
  for (const std::unique_ptr<QueryState>& state : queries) {
    if (state != nullptr) state->update(storage.archetypes());
  }
  archetypes_in_queries = storage.archetypes().size();
}

World::World(Scheduler& scheduler) : state_(std::make_unique<detail::WorldState>(scheduler)) { set_resource(Time{}); }

World::~World() {
  if (state_ == nullptr) return;
  state_->lock.begin_change("destroy the world");
}

World::World(World&& other) noexcept = default;

World& World::operator=(World&& other) noexcept {
  World replaced(std::move(other));
  state_.swap(replaced.state_);
  return *this;
}

Scheduler& World::scheduler() const { return state_->scheduler; }

std::span<const Entity> World::create(const Signature& bundle, std::size_t count, void** places) {
  const StructuralChange change(*state_, "spawn an entity");
  return state_->storage.spawn(bundle, count, places);
}

std::span<const Entity> World::clone(Entity prefab, const Signature& bundle, std::size_t count, void** places) {
  const StructuralChange change(*state_, "instantiate a prefab");
  return state_->storage.instantiate(live_slot(*state_, prefab, "instantiate"), bundle, count, places);
}

void World::destroy(Entity entity) {
  const StructuralChange change(*state_, "destroy an entity");
  state_->storage.destroy(entity);
}

void World::attach(Entity entity, const Signature& bundle, void** places) {
  const StructuralChange change(*state_, "add a component");
  state_->storage.add(entity, live_slot(*state_, entity, "add a component to"), bundle, places);
}

void World::detach(Entity entity, const Signature& bundle) {
  const StructuralChange change(*state_, "remove a component");
  state_->storage.remove(entity, live_slot(*state_, entity, "remove a component from"), bundle);
}

bool World::alive(Entity entity) const { return state_->storage.entities().find(entity) != nullptr; }

std::size_t World::entity_count() const { return state_->storage.entities().live(); }

void* World::find_component(Entity entity, const TypeInfo& type) const { return state_->storage.find(entity, type); }

void* World::component(Entity entity, const TypeInfo& type) const {
  if (void* found = state_->storage.find(entity, type)) [[likely]]
    return found;
  detail::misuse("cannot get the {} of {}, which {}. Use try_get where that can happen.", type.name,
                 spelling_of(entity), alive(entity) ? "has none" : "is not alive");
}

const detail::QueryState& World::query_state(const Signature& signature) { return state_->query(signature); }

void* World::place_resource(const TypeInfo& type) {
  state_->lock.check_no_systems("set a resource");
  if (void* old = find_resource(type)) {
    detail::destroy_values(type, old);
    return old;
  }
  if (type.index >= state_->resources.size()) state_->resources.resize(type.index + 1);
  return (state_->resources[type.index] = detail::BoxedValue(type)).get();
}

void World::erase_resource(const TypeInfo& type) {
  state_->lock.check_no_systems("remove a resource");
  if (&type == &info<Time>()) detail::misuse("cannot remove Time, which every world has. Set it to Time{{}} instead.");
  if (find_resource(type) != nullptr) state_->resources[type.index] = {};
}

void* World::find_resource(const TypeInfo& type) const { return state_->find_resource(type); }

void* World::required_resource(const TypeInfo& type) const {
  if (void* found = find_resource(type)) return found;
  detail::misuse("the world has no resource {}. Call set_resource first, or use try_resource.", type.name);
}

std::uint64_t World::hash() const {
  state_->lock.check_no_systems("hash the world");
  return detail::hash_world(*state_);
}

}  // namespace throng
