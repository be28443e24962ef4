#pragma once

#include <throng/ecs/detail/signature.hpp>

#include "ecs/archetype_graph.hpp"
#include "ecs/entity_table.hpp"

#include <cstddef>
#include <span>

namespace throng::detail {

/// A world's entities and components. Callers check that a change is allowed, and that its entity is alive.
///
/// `places` has one element for each component of the bundle. It receives the address at which the caller must
/// construct that component, or the first of `count` in a row.
class Storage {
 public:
  using Slot = EntityTable::Slot;

  [[nodiscard]] EntityTable& entities() { return entities_; }
  [[nodiscard]] const EntityTable& entities() const { return entities_; }
  [[nodiscard]] const ArchetypeGraph& archetypes() const { return archetypes_; }

  /// Null if the entity is dead or lacks the component.
  [[nodiscard]] void* find(Entity entity, const TypeInfo& type) const {
    const Slot* slot = entities_.find(entity);
    if (slot == nullptr) return nullptr;
    const Column* column = archetypes_[slot->archetype].find(type);
    return column != nullptr ? column->at(slot->row) : nullptr;
  }

  std::span<const Entity> spawn(const Signature& bundle, std::size_t count, void** places);
  std::span<const Entity> instantiate(Slot prefab, const Signature& bundle, std::size_t count, void** places);
  void add(Entity entity, Slot slot, const Signature& bundle, void** places);
  void remove(Entity entity, Slot slot, const Signature& bundle);

  /// These two skip entities that are dead.
  void destroy(Entity entity);
  void destroy_each(std::span<const Entity> entities);

 private:
  std::span<const Entity> append_entities(const Transition& transition, std::size_t count, void** places);
  std::uint32_t move(Entity entity, Slot slot, const Transition& transition);
  void close_row(Archetype& archetype, std::uint32_t row);

  EntityTable entities_;
  ArchetypeGraph archetypes_;
};

}  // namespace throng::detail
