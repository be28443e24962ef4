// The public calls that add, remove and notify a world's observers.
#include <throng/ecs/world.hpp>

#include "ecs/world_state.hpp"

#include <utility>

namespace throng {

using detail::ObservedType;
using detail::StructuralChange;
using detail::TypeInfo;
using detail::WorldState;

namespace {

/// Calls `visit(entity, value)` for each entity that has the component.
template <class Visit>
void for_each_value(WorldState& world, const TypeInfo& type, bool with_prefabs, const Visit& visit) {
  for (const detail::QueryState::Match& match : world.queries.all_archetypes()) {
    const detail::Archetype& archetype = *match.archetype;
    const detail::Column* column = archetype.find(type);
    if (column == nullptr || (archetype.is_prefab() && !with_prefabs)) continue;
    for (std::size_t row = 0; row < archetype.size(); ++row) visit(archetype.entities()[row], column->at(row));
  }
}

}  // namespace

void WorldState::notify_observers() {
  const StructuralChange change(*this, "notify observers");
  for (ObservedType* observed : storage.lifecycle().observed()) observed->notify_removals(*owner);
  for (ObservedType* observed : storage.lifecycle().observed()) observed->notify_additions(*owner, storage);

  // A component that is added again must get a later version than the one that the observers know.
  storage.advance_clock();
}

void WorldState::notify_world_destroyed() {
  for (ObservedType* observed : storage.lifecycle().observed()) {
    observed->notify_removals(*owner);
    for_each_value(*this, observed->type(), /*with_prefabs=*/true, [&](Entity entity, const void* value) {
      if (observed->is_known(entity)) observed->notify(detail::Observed::removal, *owner, entity, value);
    });
  }
}

ObserverId World::observe(const TypeInfo& type, detail::Observer observer) {
  state_->lock.check_unlocked("add an observer");
  notify_observers();

  const StructuralChange change(*state_, "add an observer");
  detail::LifecycleTracker& lifecycle = state_->storage.lifecycle();
  ObservedType* known = lifecycle.find_observed(type);
  ObservedType& observed =
      known != nullptr ? *known : lifecycle.start_observing(type, state_->storage.entities().slots().size(), clock());
  for_each_value(*state_, type, /*with_prefabs=*/false, [&](Entity entity, const void* value) {
    observed.set_known(entity);
    if (observer.what == detail::Observed::addition) observer.call(observer.callable.get(), *this, entity, value);
  });
  state_->storage.advance_clock();
  observer.id = ObserverId{++state_->observers_made};
  return observed.observers.emplace_back(std::move(observer)).id;
}

void World::remove_observer(ObserverId observer) {
  const StructuralChange change(*state_, "remove an observer");
  state_->storage.lifecycle().remove_observer(observer);
}

void World::notify_observers() {
  state_->lock.check_unlocked("notify observers");
  const detail::SuspendedOverlay simulated(*this);
  state_->notify_observers();
}

}  // namespace throng
