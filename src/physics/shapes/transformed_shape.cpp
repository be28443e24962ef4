// The bounds and the checksum of a transformed shape.
#include "physics/shapes/transformed_shape.hpp"

#include "physics/checksum.hpp"
#include "voxel/internal/directory.hpp"

namespace throng::detail::physics {

Box TransformedShape::bounds() const {
  if (kind == ShapeKind::mesh)
    return transformed_bounds({geometry->bounds.min * size, geometry->bounds.max * size}, pose);
  if (kind == ShapeKind::voxels) {
    const CellBox chunks = voxel::WorldAccess::read(voxels->world).reach();
    if (chunks.empty()) return {pose.position, pose.position};
    const Vec3 side = size * float{chunk_side};
    return transformed_bounds({Vec3(chunks.min - 1) * side, Vec3(chunks.max + 2) * side}, pose);
  }
  Box all = piece(0).bounds();
  for (std::uint32_t index = 1; index < piece_count(); ++index) all = merged(all, piece(index).bounds());
  return all;
}

std::uint64_t TransformedShape::checksum(std::uint64_t hash_of_geometry) const {
  return Checksum::of(static_cast<std::uint32_t>(kind), size,
                      voxels != nullptr ? voxels->table.hash() : hash_of_geometry);
}

}  // namespace throng::detail::physics
