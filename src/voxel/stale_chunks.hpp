#pragma once

#include "voxel/chunk_mesher.hpp"

#include <vector>

namespace throng::detail::voxel {

/// The chunks of `after` whose meshes may differ from those of `before`, in the order of `comes_before`.
[[nodiscard]] std::vector<Int3> stale_chunks(const Directory& before, const Directory& after, const MeshRules& rules);

}  // namespace throng::detail::voxel
