// The command line of throng_bench_physics, which runs scenes by name.
#include <throng/core/simd.hpp>

#include "tables.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <string_view>
#include <vector>

/// Runs the scenes that the arguments name, or all of them if there are no arguments.
int main(int argc, char** argv) {
  using namespace bench::physics;
  constexpr std::string_view island = "voxel-island";
  std::vector<std::string_view> known;
  for (const SceneRecipe& recipe : scene_recipes()) known.push_back(recipe.name);
  known.push_back(island);

  std::vector<const SceneRecipe*> recipes;
  bool wants_island = false;
  for (const std::string_view name : argc > 1 ? std::vector<std::string_view>(argv + 1, argv + argc) : known) {
    if (name == island) {
      wants_island = true;
    } else if (const SceneRecipe* recipe = find_scene(name)) {
      recipes.push_back(recipe);
    } else {
      fmt::print(stderr, "there is no scene \"{}\". There are:\n", name);
      for (const std::string_view scene : known) fmt::print(stderr, "  {}\n", scene);
      return 2;
    }
  }
  fmt::print("SIMD target: {}\n", throng::simd_target());
  compare_engines(recipes);
  if (wants_island) time_voxel_island();
}
