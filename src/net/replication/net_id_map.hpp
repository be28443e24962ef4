// Network ids. Each world has its own entity handles, so the wire identifies an entity by its `Replicated::id`.
#pragma once

#include <throng/ecs/world.hpp>

#include <cstdint>
#include <unordered_map>
#include <vector>

namespace throng::detail::net {

/// Maps between the entities of one world and their network ids.
///
/// An id is built from the tick of the spawn, the owner, the kind and a counter. A client that predicts a spawn
/// therefore gives the entity the id that the server will give it, and no later matching is needed.
class NetIdMap {
 public:
  explicit NetIdMap(World& world) : world_(world) {}

  /// Gives an id to each `Replicated` entity that the map does not have yet, and returns those entities. The view is
  /// valid until the next call.
  std::span<const Entity> assign_new_ids();

  /// Rebuilds the map from the world's components, as is needed after a restore.
  void rebuild();

  void add(Entity entity, std::uint64_t id);

  /// The live entity with this id, or null.
  [[nodiscard]] Entity find(std::uint64_t id) const;

  /// Like `find`, but it returns the dead handle of an entity that was destroyed lately, if the map still has it.
  [[nodiscard]] Entity find_even_if_dead(std::uint64_t id) const;

  /// The id of a live entity, or 0 if it has none.
  [[nodiscard]] std::uint64_t id_of(Entity entity) const {
    return has_entry(entity) && world_.alive(entity) ? entries_[entity.index()].id : 0;
  }

  /// Like `id_of`, but it also knows an entity that was destroyed lately.
  [[nodiscard]] std::uint64_t id_even_if_dead(Entity entity) const;

  /// The client that owned an entity when it was given this id, or 0.
  [[nodiscard]] static std::uint64_t first_owner(std::uint64_t id) { return id >> 26U & 0x3FFU; }

 private:
  struct Entry {
    Entity entity = {};
    std::uint64_t id = 0;
  };

  [[nodiscard]] bool has_entry(Entity entity) const {
    return entity.index() < entries_.size() && entries_[entity.index()].entity == entity;
  }

  World& world_;

  /// Maps an entity to its id. It is indexed by `Entity::index`.
  std::vector<Entry> entries_;

  /// The entry that each index had before, since a tick may destroy an entity and give its index to another.
  std::vector<Entry> replaced_entries_;

  /// Maps an id to its entity. Destroyed entities are removed lazily, so a lookup must check the result.
  std::unordered_map<std::uint64_t, Entity> entities_;

  std::vector<Entity> new_entities_;
};

}  // namespace throng::detail::net
