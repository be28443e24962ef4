// The bounds and the checksums of a transformed shape, and what voxels and height fields have in common.
#include "physics/shapes/transformed_shape.hpp"

#include "physics/checksum.hpp"
#include "physics/shapes/height_field_shape.hpp"
#include "physics/shapes/voxel_shape.hpp"
#include "voxel/internal/directory.hpp"

namespace throng::detail::physics {

Box TransformedShape::bounds_of_geometry() const {
  if (kind == ShapeKind::mesh)
    return transformed_bounds({geometry->bounds.min * size, geometry->bounds.max * size}, pose);
  if (kind == ShapeKind::voxels) {
    const CellBox chunks = voxel::WorldAccess::read(voxels->world).reach();
    if (chunks.empty()) return {pose.position, pose.position};
    const float side = chunk_side;
    return transformed_bounds(from_cells({Vec3(chunks.min - 1) * side, Vec3(chunks.max + 2) * side}), pose);
  }
  if (kind == ShapeKind::height_field) {
    const Box surface = height_field->bounds();
    if (surface.empty()) return {pose.position, pose.position};
    const Vec2 extent(height_field->cells());
    const float bottom = surface.min.y - height_field->options().thickness;

    // The margin is wider than the tolerance of `checksum_of_cells`, so no cell counts for a box that misses the
    // bounds.
    return transformed_bounds(from_cells({{0, bottom, 0}, {extent.x, surface.max.y, extent.y}}).expanded(0.01F), pose);
  }
  Box all = piece(0).bounds();
  for (std::uint32_t index = 1; index < piece_count(); ++index) all = merged(all, piece(index).bounds());
  return all;
}

std::uint64_t TransformedShape::checksum(std::uint64_t hash_of_geometry) const {
  std::uint64_t contents = hash_of_geometry;
  if (voxels != nullptr) contents = voxels->table.hash();
  if (height_field != nullptr) {
    const HeightFieldOptions& options = height_field->options();
    contents = Checksum::of(Vec2(height_field->cells()), options.cell_size, options.thickness);
  }
  return Checksum::of(static_cast<std::uint32_t>(kind), size * signs_of(mirrored_axes), contents);
}

std::uint64_t TransformedShape::checksum_of_cells(const Box& box) const {
  THRONG_ASSERT(has_cells());
  return kind == ShapeKind::voxels ? checksum_of_blocks(*this, box) : checksum_of_heights(*this, box);
}

std::uint64_t TransformedShape::hash_of_cells() const {
  if (voxels != nullptr) return voxels->world.hash();
  return height_field != nullptr ? height_field->hash() : 0;
}

bool TransformedShape::has_same_cells(const TransformedShape& before) const {
  THRONG_ASSERT(kind == before.kind);
  if (voxels != nullptr) return voxels->world == before.voxels->world;
  return height_field == nullptr || *height_field == *before.height_field;
}

void TransformedShape::add_edited_boxes(const TransformedShape& before, std::vector<Box>& boxes) const {
  THRONG_ASSERT(kind == before.kind);
  if (voxels != nullptr) physics::add_edited_boxes(*this, before.voxels->world, boxes);
  if (height_field != nullptr) physics::add_edited_boxes(*this, *before.height_field, boxes);
}

}  // namespace throng::detail::physics
