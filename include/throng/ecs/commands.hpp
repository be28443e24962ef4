#pragma once

#include <throng/ecs/any_query.hpp>
#include <throng/ecs/detail/signature.hpp>
#include <throng/ecs/entity.hpp>
#include <throng/ecs/switch.hpp>

#include <cstdint>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

namespace throng {

class World;

namespace detail {

class JobScope;
class CommandFork;
struct CommandStore;
struct CommandStream;
struct OwnedCommands;

enum class CommandKind : std::uint8_t {
  // These carry values.
  spawn,
  instantiate,
  add,
  send,
  set_resource,
  set_parent,
  add_to_query,

  remove,
  destroy,
  switch_on,
  switch_off,
  enable,
  disable,
  remove_from_query,
  destroy_query,
  remove_resource,
  fork
};

/// An entity that exists, or one that an earlier command spawns.
struct CommandTarget {
  CommandTarget(Entity existing) : entity(existing) {}
  CommandTarget(PendingEntity pending) : entity(pending.placeholder()) {}

  Entity entity;
};

}  // namespace detail

/// Records structural changes and events, to be played when that is safe. The result is that of making them one by one,
/// except that a command aimed at an entity that has died meanwhile is skipped. A target is an `Entity` or a
/// `PendingEntity`.
///
/// Only the system or the batch that was given the object may record into it.
class Commands {
 public:
  Commands(detail::CommandStore& store, detail::CommandStream& stream);
  Commands(const Commands&) = delete;
  Commands& operator=(const Commands&) = delete;
  ~Commands() = default;

  /// As `World::spawn`.
  template <class... Components>
  PendingEntity spawn(Components... components) {
    return PendingEntity(record_values(detail::CommandKind::spawn, Entity{}, components...));
  }

  /// As `World::instantiate`. If the prefab has died, nothing is spawned and the pending entity becomes null.
  template <class... Components>
  PendingEntity instantiate(detail::CommandTarget prefab, Components... overrides) {
    return PendingEntity(record_values(detail::CommandKind::instantiate, prefab.entity, overrides...));
  }

  /// As `World::add`.
  template <class... Components>
  void add(detail::CommandTarget target, Components... components) {
    record_values(detail::CommandKind::add, target.entity, components...);
  }

  /// As `World::remove`.
  template <class... Components>
  void remove(detail::CommandTarget target) {
    record_target(detail::CommandKind::remove, target.entity, &detail::bundle_of<Components...>());
  }

  /// As in `World`.
  void destroy(detail::CommandTarget target);
  void enable(detail::CommandTarget target) { record_target(detail::CommandKind::enable, target.entity, nullptr); }
  void disable(detail::CommandTarget target) { record_target(detail::CommandKind::disable, target.entity, nullptr); }

  /// As `World::set_parent`. It is skipped if either has died, or if by then it would make a cycle.
  void set_parent(detail::CommandTarget child, detail::CommandTarget parent) {
    record_values(detail::CommandKind::set_parent, child.entity, parent.entity);
  }

  /// It is skipped if the entity lacks the component.
  template <class Component>
  void set_switch(detail::CommandTarget target, bool on) {
    detail::require_switchable<Component>();
    record_target(on ? detail::CommandKind::switch_on : detail::CommandKind::switch_off, target.entity,
                  &detail::bundle_of<Component>());
  }

  /// Adds to the entities that the query matches at playback.
  template <class... Components>
  void add(const AnyQuery& query, Components... components) {
    static_assert((std::is_copy_constructible_v<Components> && ...), "giving a component to many entities copies it");
    start_query_run(detail::CommandKind::add_to_query, query, &detail::bundle_of<Components...>());
    record_values(detail::CommandKind::add_to_query, Entity{}, components...);
  }

  /// Removes from those.
  template <class... Components>
  void remove(const AnyQuery& query) {
    start_query_run(detail::CommandKind::remove_from_query, query, &detail::bundle_of<Components...>());
  }

  /// Destroys those.
  void destroy(const AnyQuery& query) { start_query_run(detail::CommandKind::destroy_query, query, nullptr); }

  /// Systems that take `Events<Event>` get the event after playback, in the order of the commands.
  template <class Event>
  void send(Event event) {
    record_values(detail::CommandKind::send, Entity{}, event);
  }

  /// As `World::set_resource`.
  template <class Resource>
  void set_resource(Resource value) {
    record_values(detail::CommandKind::set_resource, Entity{}, value);
  }

  /// As `World::remove_resource`.
  template <class Resource>
  void remove_resource() {
    record_target(detail::CommandKind::remove_resource, Entity{}, &detail::bundle_of<Resource>());
  }

 private:
  friend class detail::CommandFork;

  template <class... Components>
  Entity record_values(detail::CommandKind kind, Entity target, Components&... components) {
    detail::Places<Components...> places;
    const Entity spawned = record(kind, target, detail::bundle_of<Components...>(), places.data());
    [[maybe_unused]] void* const* place = places.data();
    (new (*place++) Components(std::move(components)), ...);
    return spawned;
  }

  /// Returns the placeholder of the entity that the command spawns, if any.
  Entity record(detail::CommandKind kind, Entity target, const detail::Signature& bundle, void** places);
  void record_target(detail::CommandKind kind, Entity target, const detail::Signature* bundle);
  void start_query_run(detail::CommandKind kind, const AnyQuery& query, const detail::Signature* bundle);
  void check_owner() const;

  detail::CommandStore& store_;
  detail::CommandStream& stream_;
  const detail::JobScope* owner_;
};

/// Commands for use outside a schedule, such as in a query's `each`. Those that are never played are dropped.
class CommandBuffer : public Commands {
 public:
  /// The world must outlive it.
  explicit CommandBuffer(World& world);
  ~CommandBuffer();
  CommandBuffer(const CommandBuffer&) = delete;
  CommandBuffer& operator=(const CommandBuffer&) = delete;

  /// Makes the recorded changes, empties the buffer and notifies the observers. This is a structural change.
  void play();

 private:
  explicit CommandBuffer(std::unique_ptr<detail::OwnedCommands> owned);

  std::unique_ptr<detail::OwnedCommands> owned_;
};

}  // namespace throng
