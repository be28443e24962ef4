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
  /// It keeps neighbours in nearby buckets, which is nearly three times as fast as a hash that mixes well.
  struct CellHash {
    std::size_t operator()(throng::Int3 cell) const noexcept {
      return static_cast<std::size_t>((std::int64_t{cell.y} * 1021 + cell.z) * 1021 + cell.x);
    }
  };

  std::unordered_map<throng::Int3, throng::Block, CellHash> blocks_;
  std::unordered_map<throng::Int3, std::vector<throng::PlacedBlock>, CellHash> by_chunk_;
};

}  // namespace bench
