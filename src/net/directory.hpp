#pragma once

#include <throng/ecs/world.hpp>

#include <cstdint>
#include <unordered_map>
#include <vector>

namespace throng::detail::net {

/// Which of a world's entities has which `Replicated::id`.
///
/// An id is made of the tick of the spawn, the owner, the kind and a count. So a client that predicts a spawn gives it
/// the id that the server will, and nothing has to be matched up later.
class Directory {
 public:
  explicit Directory(World& world) : world_(world) {}

  /// Gives the new entities their ids, and forgets the dead. Returns the new ones.
  std::span<const Entity> name_newcomers();

  /// After a restore.
  void read_again();
  void add(Entity entity, std::uint64_t id);

  /// Null if there is none.
  [[nodiscard]] Entity find(std::uint64_t id) const;

  /// 0 if it has none.
  [[nodiscard]] std::uint64_t id_of(Entity entity) const {
    return knows(entity) && world_.alive(entity) ? names_[entity.index()].id : 0;
  }

 private:
  struct Name {
    Entity entity = {};
    std::uint64_t id = 0;
  };

  [[nodiscard]] bool knows(Entity entity) const {
    return entity.index() < names_.size() && names_[entity.index()].entity == entity;
  }

  World& world_;

  /// By index.
  std::vector<Name> names_;

  /// It may hold the dead too.
  std::unordered_map<std::uint64_t, Entity> entities_;
  std::vector<Entity> newcomers_;
};

}  // namespace throng::detail::net
