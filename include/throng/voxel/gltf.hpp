#pragma once

#include <throng/core/error.hpp>
#include <throng/voxel/mesh.hpp>

#include <iosfwd>
#include <string>

namespace throng {

/// For `write_glb` and `save_glb`.
struct GltfOptions {
  /// The PNG file of the table's atlas. Without one, blocks have only their colours.
  std::string atlas_path = {};

  /// May be null.
  VoxelProgress* progress = nullptr;
};

/// Writes binary glTF, with one unit for a block and one node for each chunk that shows anything.
/// Occlusion darkens the vertex colours. Each tile in use becomes a texture of its own, so that it can repeat.
[[nodiscard]] Result<void> write_glb(Scheduler& scheduler, std::ostream& out, const VoxelMesh& mesh,
                                     const GltfOptions& options = {});

/// A failure leaves the old file whole.
[[nodiscard]] Result<void> save_glb(Scheduler& scheduler, const std::string& path, const VoxelMesh& mesh,
                                    const GltfOptions& options = {});

}  // namespace throng
