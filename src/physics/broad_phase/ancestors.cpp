// Finds the colliders that were moved through the hierarchy.
#include "physics/broad_phase/ancestors.hpp"

#include <array>
#include <bit>

namespace throng::detail::physics {
namespace {

std::span<const TypeInfo* const> types_of_ancestors(const Archetype& archetype) {
  // A `WorldTransform` is computed from the `LocalTransform` where there is one.
  const std::array<const TypeInfo*, 2>& types = watched_types<Parent, LocalTransform>();
  return archetype.find(*types.back()) != nullptr ? types : watched_types<Parent, WorldTransform>();
}

template <class T>
bool have_same_bits(const std::optional<T>& one, const std::optional<T>& other) {
  using Words = std::array<std::uint32_t, sizeof(T) / sizeof(std::uint32_t)>;
  return one && other ? std::bit_cast<Words>(*one) == std::bit_cast<Words>(*other) : !one && !other;
}

}  // namespace

AncestorTracker::AncestorTracker() : tracker_(types_of_ancestors) {}

AncestorTracker::Ancestor AncestorTracker::Ancestor::of(Entity entity, const ColliderLookups& lookups) {
  const Parent* parent = lookups.parents.try_get(entity);
  Ancestor ancestor{entity,
                    parent != nullptr ? parent->entity : Entity(),
                    lookups.worlds.has(entity),
                    lookups.is_simulated(entity),
                    {},
                    {}};
  if (const LocalTransform* local = lookups.locals.try_get(entity)) {
    ancestor.local = *local;
  } else if (ancestor.has_world_transform) {
    ancestor.world = lookups.worlds.get(entity);
  }
  return ancestor;
}

bool AncestorTracker::Ancestor::is_same_as(const Ancestor& other) const {
  return entity == other.entity && parent == other.parent && has_world_transform == other.has_world_transform &&
         is_simulated == other.is_simulated && have_same_bits(local, other.local) && have_same_bits(world, other.world);
}

void AncestorTracker::watch_ancestors_of(Entity entity, const ColliderLookups& lookups) {
  for (const Parent* parent = lookups.parents.try_get(entity); parent != nullptr;
       parent = lookups.parents.try_get(parent->entity)) {
    const auto found = watched_.find(parent->entity.index());
    if (found != watched_.end() && found->second.entity == parent->entity) return;
    watched_.insert_or_assign(parent->entity.index(), Ancestor::of(parent->entity, lookups));
  }
}

void AncestorTracker::find_moved_descendants(const AllParents& parents, const ColliderLookups& lookups, bool will_write,
                                             std::vector<Entity>& descendants) {
  const ChangeTracker::Changes& changes = tracker_.look(parents, will_write);
  if (watched_.empty()) return;
  for (const Entity entity : changes.displaced) {
    const auto found = watched_.find(entity.index());
    if (found != watched_.end() && found->second.entity == entity && !lookups.children.has(entity))
      watched_.erase(found);
  }

  const auto add_children_of = [&](Entity entity) {
    if (const Children* children = lookups.children.try_get(entity))
      descendants.insert(descendants.end(), children->entities.begin(), children->entities.end());
  };
  for (const Entity entity : changes.changed) {
    const auto found = watched_.find(entity.index());
    if (found == watched_.end()) continue;
    const Ancestor now = Ancestor::of(entity, lookups);
    if (std::exchange(found->second, now).is_same_as(now)) continue;
    watch_ancestors_of(entity, lookups);
    std::size_t next = descendants.size();
    for (add_children_of(entity); next < descendants.size(); ++next) add_children_of(descendants[next]);
  }
}

}  // namespace throng::detail::physics
