// The tables of the physics benchmarks, which are printed to standard output.
#pragma once

#include "scenes.hpp"

#include <span>

namespace bench::physics {

/// Runs each scene in Throng and in every peer that was found, and prints their times and their errors.
void compare_engines(std::span<const SceneRecipe* const> recipes);

/// Times Throng alone on a terrain of voxels, which no peer has.
void time_voxel_island();

}  // namespace bench::physics
