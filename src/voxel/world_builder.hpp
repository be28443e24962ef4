#pragma once

#include <throng/voxel/files.hpp>

#include "voxel/directory.hpp"

#include <limits>
#include <vector>

namespace throng::detail::voxel {

/// Makes a world of many blocks in any order. Each chunk is handed its own, and all are then packed in parallel.
class WorldBuilder {
 public:
  explicit WorldBuilder(const VoxelReadOptions& options) : options_(options), lists_(persistent_memory()) {}

  /// Where a cell comes twice, the first stands. The block is not air.
  void add(Int3 cell, Block block) {
    if (chunk_of(cell) != last_chunk_ && !turn_to(chunk_of(cell))) return;
    last_list_->push_back(LocalBlock::at(cell, block));
    memory_ += sizeof(LocalBlock);
  }

  /// Whether `finish` is sure to fail, so that there is no point in adding more.
  [[nodiscard]] bool is_over_limit() const { return memory_ > options_.max_memory || lists_.size() > max_voxel_chunks; }

  [[nodiscard]] Result<VoxelWorld> finish(Scheduler& scheduler);

 private:
  bool turn_to(Int3 chunk);

  VoxelReadOptions options_;
  ChunkTable<std::vector<LocalBlock>> lists_;
  std::uint64_t memory_ = 0;

  /// At first no chunk.
  Int3 last_chunk_{std::numeric_limits<int>::max()};
  std::vector<LocalBlock>* last_list_ = nullptr;
};

[[nodiscard]] tl::unexpected<Error> too_much_memory(const VoxelReadOptions& options);
[[nodiscard]] tl::unexpected<Error> too_many_chunks();

}  // namespace throng::detail::voxel
