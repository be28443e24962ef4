#pragma once

#include <throng/voxel/files.hpp>

#include <memory>
#include <span>
#include <string>

namespace throng {

/// An open .tvox file, from which chunks are read as they are needed. Copies share it, and may be on any threads.
class VoxelChunkFile {
 public:
  /// Reads and checks only the block table and the list of chunks.
  [[nodiscard]] static Result<VoxelChunkFile> open(const std::string& path);

  /// The file's.
  [[nodiscard]] const BlockTable& table() const;

  /// In the order of `comes_before`.
  [[nodiscard]] std::span<const Int3> chunks() const;

  /// Puts those of the `wanted` chunks that the file has in place of the world's. A failure changes nothing.
  [[nodiscard]] Result<void> read(Scheduler& scheduler, std::span<const Int3> wanted, VoxelWorld& world,
                                  const VoxelReadOptions& options = {}) const;

 private:
  struct Source;
  explicit VoxelChunkFile(std::shared_ptr<const Source> source) : source_(std::move(source)) {}

  std::shared_ptr<const Source> source_;
};

}  // namespace throng
