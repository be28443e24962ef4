#pragma once

#include <throng/voxel/world.hpp>

#include <cstddef>
#include <cstdint>

namespace throng {

class Scheduler;

/// The most in one island.
inline constexpr std::size_t max_island_blocks = 100'000'000;

/// The materials of an island's cubes and ramps. A default `BlockTable` has their colours.
namespace island_material {
/// The number of a material.
inline constexpr std::uint16_t grass = 0;
inline constexpr std::uint16_t dirt = 1;
inline constexpr std::uint16_t stone = 2;
inline constexpr std::uint16_t sand = 3;
inline constexpr std::uint16_t snow = 4;
}  // namespace island_material

/// For `generate_island`.
struct IslandOptions {
  /// Exactly so many, ramps included. More than `max_island_blocks` is misuse.
  std::uint64_t blocks = 600'000;

  /// Each gives another island.
  std::uint64_t seed = 1;
};

/// Hills around the origin that stand on y = 0, with ramps up some of their steps. It is the same on every machine.
[[nodiscard]] VoxelWorld generate_island(Scheduler& scheduler, const IslandOptions& options = {});

}  // namespace throng
