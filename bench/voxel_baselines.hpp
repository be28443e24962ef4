#pragma once

#include <throng/voxel/mesh.hpp>

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

namespace bench {

/// Reads a block map with simdjson's On-Demand parser, and takes every number from it. Returns a sum of them.
double parse_with_simdjson(const std::string& path);

/// The plain way: a JSON tree, then a hash map of the blocks, which are also listed by chunk.
class PlainVoxels {
 public:
  explicit PlainVoxels(const std::string& path);

  /// Looks up the six neighbours of each cube, and makes one of Throng's quads for each face that shows.
  [[nodiscard]] std::vector<throng::ChunkMesh> mesh() const;

 private:
  struct CellHash {
    std::size_t operator()(throng::Int3 cell) const noexcept {
      const auto part = [&](int axis) { return std::size_t{static_cast<std::uint32_t>(cell[axis])}; };
      return part(0) * 73'856'093 ^ part(1) * 19'349'663 ^ part(2) * 83'492'791;
    }
  };

  std::unordered_map<throng::Int3, throng::Block, CellHash> blocks_;
  std::unordered_map<throng::Int3, std::vector<throng::PlacedBlock>, CellHash> by_chunk_;
};

}  // namespace bench
