#pragma once

#include <throng/ecs/system_parameters.hpp>
#include <throng/ecs/world.hpp>

#include "physics/proxy_table.hpp"

namespace throng::detail::physics {

/// A system that hands `Function` the `ColliderSources`, and then its own further parameters.
template <auto Function, class... Rest>
void with_sources(Query<With<Collider>> all, decltype(ColliderSources::reshaped) reshaped,
                  decltype(ColliderSources::moved) moved, decltype(ColliderSources::placed) placed,
                  decltype(ColliderSources::pushed) pushed, decltype(ColliderSources::steered) steered,
                  decltype(ColliderSources::edited) edited, decltype(ColliderSources::carried) carried,
                  Lookup<const Collider> colliders, Lookup<const RigidBody> bodies, Lookup<const Character> characters,
                  Lookup<const LocalTransform> locals, Lookup<const WorldTransform> worlds,
                  Lookup<const Parent> parents, Lookup<const Voxels> voxels, Rest... rest) {
  Function({all,
            reshaped,
            moved,
            placed,
            pushed,
            steered,
            edited,
            carried,
            {colliders, bodies, characters, locals, worlds, parents, voxels}},
           rest...);
}

template <auto Function, class... Rest>
constexpr auto system_of(void (* /*function*/)(const ColliderSources&, Rest...)) {
  return &with_sources<Function, Rest...>;
}

template <auto Function>
inline constexpr auto system_with_sources = system_of<Function>(Function);

/// Bodies and characters that have no collider.
using Bodiless = Query<WithAny<RigidBody, Character>, Without<Collider>>;

[[nodiscard]] ColliderLookups lookups_of(const World& world);

}  // namespace throng::detail::physics
