#pragma once

#include <throng/core/geometry.hpp>
#include <throng/voxel/mesh.hpp>

#include <array>
#include <compare>
#include <cstdint>
#include <vector>

namespace throng::detail::voxel {

struct GltfVertex {
  Vec3 position;
  Vec3 normal;
  Vec2 uv;

  /// Linear, as glTF has it. Eight bits would band in the dark.
  std::array<std::uint16_t, 4> colour;
};

/// What a glTF material must tell apart.
struct GltfLook {
  bool transparent = false;
  std::uint16_t tile = no_tile;

  friend auto operator<=>(const GltfLook&, const GltfLook&) = default;
};

struct GltfPrimitive {
  GltfLook look;
  Box bounds;
  std::vector<GltfVertex> vertices;
  std::vector<std::uint32_t> indices;
};

/// One for each look in the mesh. Unless `textured`, tiles are ignored.
[[nodiscard]] std::vector<GltfPrimitive> gltf_primitives(const ChunkMesh& mesh, const BlockTable& table, bool textured);

}  // namespace throng::detail::voxel
