// A random level with every kind of shape, body and joint, and the random edits that a game could make to it.
#pragma once

#include <throng/core.hpp>
#include <throng/physics.hpp>

namespace throng::test {

void populate_random_level(World& world, std::uint64_t seed);

/// Animates the level for one tick, and sometimes makes one change. It depends only on its arguments and the world.
void edit_random_level(World& world, std::uint64_t seed, std::uint64_t now);

}  // namespace throng::test
