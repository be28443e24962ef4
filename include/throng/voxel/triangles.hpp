#pragma once

#include <throng/voxel/block_table.hpp>
#include <throng/voxel/mesh.hpp>

#include <cstdint>
#include <vector>

namespace throng {

/// One corner of some triangles.
struct VoxelVertex {
  /// From the corner of the chunk's first cell.
  Vec3 position{0};

  /// Of length 1.
  Vec3 normal{0};

  /// One unit for each block, with v going down. Its fraction is the place in the tile, so the tile repeats.
  Vec2 uv{0};

  /// Its material's.
  Colour colour;

  /// The same for all three vertices of a triangle.
  std::uint16_t tile = no_tile;

  /// From 0 in the open to 3 in a nook.
  std::uint8_t occlusion = 0;
};

/// The triangles go round counter-clockwise as seen from outside.
struct VoxelTriangles {
  /// Three indices for each triangle.
  std::vector<VoxelVertex> vertices;
  std::vector<std::uint32_t> indices;
};

/// The share of the light that reaches a vertex with this occlusion.
[[nodiscard]] constexpr float brightness_at(std::uint8_t occlusion) {
  return 1 - 0.22F * static_cast<float>(occlusion);
}

/// Replaces the contents of `triangles`, whose memory it reuses.
void triangulate(const VoxelPass& pass, const BlockTable& table, VoxelTriangles& triangles);

}  // namespace throng
