#pragma once

#include <throng/ecs/detail/signature.hpp>
#include <throng/ecs/entity.hpp>
#include <throng/ecs/query.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

namespace throng {

class Scheduler;

namespace detail {
struct WorldState;
}

/// The most entities that one world holds at a time.
inline constexpr std::size_t max_entities = 0x7FFF'FFFF;

/// Entities, their components, and resources: the whole state of one simulation.
///
/// Any movable type is a component, provided that moving it does not throw. Spawning, destroying, adding and removing
/// are structural changes. They end the life of all references to components, and are misuse while a query iterates or
/// a schedule runs. Use a world from one thread at a time; its queries and schedules bring in the others.
class World {
 public:
  /// The scheduler must outlive the world.
  explicit World(Scheduler& scheduler);
  ~World();

  /// Queries and command buffers follow the move. The old object can only be destroyed or assigned to.
  World(World&& other) noexcept;
  World& operator=(World&& other) noexcept;

  [[nodiscard]] Scheduler& scheduler() const;

  template <class... Components>
  Entity spawn(Components... components) {
    detail::Places<Components...> places;
    const Entity entity = create(detail::bundle_of<Components...>(), 1, places.data()).front();
    places.move_in(components...);
    return entity;
  }

  /// Spawns `count` entities with copies of the components. The span is valid until the next structural change.
  template <class... Components>
  std::span<const Entity> spawn_many(std::size_t count, Components... components) {
    detail::Places<Components...> places;
    const std::span<const Entity> entities = create(detail::bundle_of<Components...>(), count, places.data());
    places.fill(count, components...);
    return entities;
  }

  /// Spawns a copy of `prefab`, or of any live entity, without its `Prefab` tag.
  /// `overrides` replace the copy's components, or are added to them.
  template <class... Components>
  Entity instantiate(Entity prefab, Components... overrides) {
    detail::Places<Components...> places;
    const Entity entity = clone(prefab, detail::bundle_of<Components...>(), 1, places.data()).front();
    places.move_in(overrides...);
    return entity;
  }

  /// `count` copies at once. The span is valid until the next structural change.
  template <class... Components>
  std::span<const Entity> instantiate_many(std::size_t count, Entity prefab, Components... overrides) {
    detail::Places<Components...> places;
    const std::span<const Entity> entities = clone(prefab, detail::bundle_of<Components...>(), count, places.data());
    places.fill(count, overrides...);
    return entities;
  }

  /// Does nothing if the entity is already dead.
  void destroy(Entity entity);

  /// Adds the components to a live entity, overwriting those that it has.
  template <class... Components>
  void add(Entity entity, Components... components) {
    detail::Places<Components...> places;
    attach(entity, detail::bundle_of<Components...>(), places.data());
    places.move_in(components...);
  }

  /// Removes those of the components that a live entity has.
  template <class... Components>
  void remove(Entity entity) {
    detach(entity, detail::bundle_of<Components...>());
  }

  [[nodiscard]] bool alive(Entity entity) const;

  /// The live entities, prefabs included.
  [[nodiscard]] std::size_t entity_count() const;

  /// False for a dead entity.
  template <class Component>
  [[nodiscard]] bool has(Entity entity) const {
    return try_get<Component>(entity) != nullptr;
  }

  /// A dead entity or a missing component is misuse.
  template <class Component>
  [[nodiscard]] Component& get(Entity entity) {
    return *static_cast<Component*>(component(entity, info<Component>()));
  }
  template <class Component>
  [[nodiscard]] const Component& get(Entity entity) const {
    return *static_cast<const Component*>(component(entity, info<Component>()));
  }

  /// Null for a dead entity or a missing component.
  template <class Component>
  [[nodiscard]] Component* try_get(Entity entity) {
    return static_cast<Component*>(find_component(entity, info<Component>()));
  }
  template <class Component>
  [[nodiscard]] const Component* try_get(Entity entity) const {
    return static_cast<const Component*>(find_component(entity, info<Component>()));
  }

  /// Cheap after the first call with the same terms.
  template <class... Terms>
  [[nodiscard]] Query<Terms...> query() {
    return Query<Terms...>(query_state(detail::query_signature_of<Terms...>()));
  }

  /// Sets the world's one value of this type. Its address stays the same until it is removed.
  template <class Resource>
  Resource& set_resource(Resource value) {
    return *new (place_resource(info<Resource>())) Resource(std::move(value));
  }

  /// Does nothing if there is none.
  template <class Resource>
  void remove_resource() {
    erase_resource(info<Resource>());
  }

  /// A missing resource is misuse.
  template <class Resource>
  [[nodiscard]] Resource& resource() {
    return *static_cast<Resource*>(required_resource(info<Resource>()));
  }
  template <class Resource>
  [[nodiscard]] const Resource& resource() const {
    return *static_cast<const Resource*>(required_resource(info<Resource>()));
  }

  /// Null if there is none.
  template <class Resource>
  [[nodiscard]] Resource* try_resource() {
    return static_cast<Resource*>(find_resource(info<Resource>()));
  }
  template <class Resource>
  [[nodiscard]] const Resource* try_resource() const {
    return static_cast<const Resource*>(find_resource(info<Resource>()));
  }

  /// A digest of the entities, their order, the ids that come next, and every described component, resource and
  /// `Local`. Equal runs give equal hashes on any number of threads. Types without a description are left out.
  [[nodiscard]] std::uint64_t hash() const;

 private:
  friend class CommandBuffer;
  friend class Schedule;

  template <class T>
  static const detail::TypeInfo& info() {
    return detail::type_of<std::remove_const_t<T>>();
  }

  std::span<const Entity> create(const detail::Signature& bundle, std::size_t count, void** places);
  std::span<const Entity> clone(Entity prefab, const detail::Signature& bundle, std::size_t count, void** places);
  void attach(Entity entity, const detail::Signature& bundle, void** places);
  void detach(Entity entity, const detail::Signature& bundle);
  [[nodiscard]] void* component(Entity entity, const detail::TypeInfo& type) const;
  [[nodiscard]] void* find_component(Entity entity, const detail::TypeInfo& type) const;
  [[nodiscard]] const detail::QueryState& query_state(const detail::Signature& signature);
  [[nodiscard]] void* place_resource(const detail::TypeInfo& type);
  void erase_resource(const detail::TypeInfo& type);
  [[nodiscard]] void* required_resource(const detail::TypeInfo& type) const;
  [[nodiscard]] void* find_resource(const detail::TypeInfo& type) const;

  std::unique_ptr<detail::WorldState> state_;
};

}  // namespace throng
