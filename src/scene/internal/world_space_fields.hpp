// Lets the components of higher modules move with a scene instance, as transforms do.
#pragma once

#include <throng/core/geometry.hpp>
#include <throng/ecs/detail/type_info.hpp>

#include <cstddef>
#include <span>

namespace throng::detail::scene {

/// Says that a component has points, directions or rotations in world space, and how to transform them. It counts for
/// as long as it exists, so define it at namespace scope. A baked scene has no bakers, so it cannot be one of those.
class WorldSpaceFields {
 public:
  /// Applies an instance's transform to an array of `count` components.
  using Transform = void (*)(void* components, std::size_t count, const RigidTransform& instance);

  template <class T, void (*TransformOne)(T&, const RigidTransform&)>
  [[nodiscard]] static WorldSpaceFields of() noexcept {
    return {type_of<T>(), [](void* components, std::size_t count, const RigidTransform& instance) {
              for (T& component : std::span(static_cast<T*>(components), count)) TransformOne(component, instance);
            }};
  }

  WorldSpaceFields(const WorldSpaceFields&) = delete;
  WorldSpaceFields& operator=(const WorldSpaceFields&) = delete;
  ~WorldSpaceFields();

  /// Returns the function for a type, or null if it has none.
  [[nodiscard]] static Transform find(const TypeInfo& type);

 private:
  WorldSpaceFields(const TypeInfo& type, Transform transform) noexcept;

  /// The head of the list of all that exist.
  static WorldSpaceFields*& first();

  const TypeInfo& type_;
  Transform transform_;
  WorldSpaceFields* next_;
};

}  // namespace throng::detail::scene
