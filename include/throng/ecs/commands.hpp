#pragma once

#include <throng/ecs/detail/signature.hpp>
#include <throng/ecs/entity.hpp>

#include <cstdint>
#include <memory>

namespace throng {

class World;

namespace detail {

class JobScope;
class CommandFork;
struct CommandStore;
struct CommandStream;
struct OwnedCommands;

enum class CommandKind : std::uint8_t { spawn, instantiate, add, remove, destroy, fork };

/// An entity that exists, or one that an earlier command spawns.
struct CommandTarget {
  CommandTarget(Entity existing) : entity(existing) {}
  CommandTarget(PendingEntity pending) : entity(pending.placeholder()) {}

  Entity entity;
};

}  // namespace detail

/// Records structural changes, to be made when that is safe. The result is that of making them one by one, except
/// that a command aimed at an entity that has died meanwhile is skipped. A target is an `Entity` or a `PendingEntity`.
///
/// Only the system or the batch that was given the object may record into it.
class Commands {
 public:
  Commands(detail::CommandStore& store, detail::CommandStream& stream);
  Commands(const Commands&) = delete;
  Commands& operator=(const Commands&) = delete;
  ~Commands() = default;

  template <class... Components>
  PendingEntity spawn(Components... components) {
    return PendingEntity(record_values(detail::CommandKind::spawn, Entity{}, components...));
  }

  /// As `World::instantiate`. If the prefab has died, nothing is spawned and the pending entity becomes null.
  template <class... Components>
  PendingEntity instantiate(detail::CommandTarget prefab, Components... overrides) {
    return PendingEntity(record_values(detail::CommandKind::instantiate, prefab.entity, overrides...));
  }

  template <class... Components>
  void add(detail::CommandTarget target, Components... components) {
    record_values(detail::CommandKind::add, target.entity, components...);
  }

  template <class... Components>
  void remove(detail::CommandTarget target) {
    record_removal(target.entity, detail::bundle_of<Components...>());
  }

  void destroy(detail::CommandTarget target);

 private:
  friend class detail::CommandFork;

  template <class... Components>
  Entity record_values(detail::CommandKind kind, Entity target, Components&... components) {
    detail::Places<Components...> places;
    const Entity spawned = record(kind, target, detail::bundle_of<Components...>(), places.data());
    places.move_in(components...);
    return spawned;
  }

  /// Returns the placeholder of the entity that the command spawns, if any.
  Entity record(detail::CommandKind kind, Entity target, const detail::Signature& bundle, void** places);
  void record_removal(Entity target, const detail::Signature& bundle);
  void check_owner() const;

  detail::CommandStore& store_;
  detail::CommandStream& stream_;
  const detail::JobScope* owner_;
};

/// Commands for use outside a schedule, such as in a query's `each`. Those that are never played are dropped.
class CommandBuffer : public Commands {
 public:
  explicit CommandBuffer(World& world);
  ~CommandBuffer();
  CommandBuffer(const CommandBuffer&) = delete;
  CommandBuffer& operator=(const CommandBuffer&) = delete;

  /// Makes the recorded changes and empties the buffer. This is a structural change.
  void play();

 private:
  explicit CommandBuffer(std::unique_ptr<detail::OwnedCommands> owned);

  std::unique_ptr<detail::OwnedCommands> owned_;
};

}  // namespace throng
