// Helpers for declaring the systems that read colliders.
#pragma once

#include <throng/ecs/system_parameters.hpp>
#include <throng/ecs/world.hpp>

#include "physics/broad_phase/proxy_table.hpp"

namespace throng::detail::physics {

/// A system that gathers its first parameters into `ColliderSources`, and passes those and the rest to `Function`. The
/// schedule derives a system's access from its parameters, so each query has to be one.
template <auto Function, class... Rest>
void with_sources(Query<With<Collider>> all, AllParents all_parents, Lookup<const Collider> colliders,
                  Lookup<const RigidBody> bodies, Lookup<const Character> characters,
                  Lookup<const LocalTransform> locals, Lookup<const WorldTransform> worlds,
                  Lookup<const Parent> parents, Lookup<const Children> children, Lookup<const Voxels> voxels,
                  Lookup<const HeightField> height_fields, Rest... rest) {
  Function(
      {all, all_parents, {colliders, bodies, characters, locals, worlds, parents, children, voxels, height_fields}},
      rest...);
}

template <auto Function, class... Rest>
constexpr auto system_of(void (* /*function*/)(const ColliderSources&, Rest...)) {
  return &with_sources<Function, Rest...>;
}

/// The system for a function whose first parameter is `const ColliderSources&`.
template <auto Function>
inline constexpr auto system_with_sources = system_of<Function>(Function);

/// The bodies and characters that have no collider, each of which is a fault.
using BodiesWithoutCollider = Query<WithAny<RigidBody, Character>, Without<Collider>>;

[[nodiscard]] ColliderLookups lookups_of(const World& world);

}  // namespace throng::detail::physics
