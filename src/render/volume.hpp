#pragma once

#include <throng/scene/voxels.hpp>

#include "render/glass.hpp"

#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace throng::detail::render {

/// A chunk of which something can be seen.
struct MeshedChunk {
  std::shared_ptr<const ChunkMesh> mesh;

  /// In the volume's space.
  Vec3 corner;
  Vec3 centre;
  float radius;
  Colour mean_colour;
  std::optional<Glass> glass;
};

/// The meshes of one voxel world. A copy shares them, and so is a cheap start for an edited version.
class Volume {
 public:
  explicit Volume(std::shared_ptr<const BlockLooks> looks) : looks_(std::move(looks)), mesh_(looks_->table) {}

  /// Meshes the active chunks, or without that list all, and returns how many have to wait.
  /// `budget` is lowered by the new ones, which are the nearest to `eye`.
  std::size_t update(Scheduler& scheduler, const VoxelWorld& world, const ActiveChunks* active, Vec3 eye,
                     std::size_t& budget);

  [[nodiscard]] const std::shared_ptr<const BlockLooks>& looks() const { return looks_; }
  [[nodiscard]] std::span<const std::shared_ptr<const MeshedChunk>> chunks() const { return visible_; }

 private:
  void describe_chunks(Scheduler& scheduler);

  std::shared_ptr<const BlockLooks> looks_;
  VoxelMesh mesh_;
  std::vector<std::shared_ptr<const MeshedChunk>> visible_;

  /// The world of which all chunks have a mesh, if there is one.
  std::optional<std::uint64_t> finished_hash_;
};

}  // namespace throng::detail::render
