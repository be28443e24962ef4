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
  for (const detail::QueryState::Match& match : world.queries.everything()) {
    const detail::Archetype& archetype = *match.archetype;
    const detail::Column* column = archetype.find(type);
    if (column == nullptr || (archetype.is_prefab() && !with_prefabs)) continue;
    for (std::size_t row = 0; row < archetype.size(); ++row) visit(archetype.entities()[row], column->at(row));
  }
}

}  // namespace

void WorldState::notify_observers() {
  const StructuralChange change(*this, "notify observers");
  for (ObservedType* observed : storage.watchers().observed()) observed->tell_losses(*owner);
  for (ObservedType* observed : storage.watchers().observed()) observed->tell_gains(*owner, storage);

  // A component that is gained again must not have the stamp of the one that they know.
  storage.advance_clock();
}

void WorldState::notify_of_end() {
  for (ObservedType* observed : storage.watchers().observed()) {
    observed->tell_losses(*owner);
    for_each_value(*this, observed->type(), /*with_prefabs=*/true, [&](Entity entity, const void* value) {
      if (observed->is_known(entity)) observed->tell(detail::Observed::removal, *owner, entity, value);
    });
  }
}

ObserverId World::observe(const TypeInfo& type, detail::Observer observer) {
  state_->lock.check_free("add an observer");
  notify_observers();

  const StructuralChange change(*state_, "add an observer");
  detail::Watchers& watchers = state_->storage.watchers();
  ObservedType* known = watchers.find_observed(type);
  ObservedType& observed =
      known != nullptr ? *known : watchers.start_observing(type, state_->storage.entities().slots().size(), clock());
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
  state_->storage.watchers().forget(observer);
}

void World::notify_observers() { state_->notify_observers(); }

}  // namespace throng
