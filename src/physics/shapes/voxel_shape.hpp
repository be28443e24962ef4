// Voxels as a collision surface. Facets are generated from the blocks on demand, so an edit has no mesh to rebuild.
// Everything here is in the shape's scaled local space, unless a comment says otherwise.
#pragma once

#include "physics/query/convex_cast.hpp"
#include "physics/shapes/facet.hpp"
#include "physics/shapes/transformed_shape.hpp"

#include <cstdint>
#include <optional>
#include <vector>

namespace throng::detail::physics {

/// Appends the block facets that overlap `box`, in a fixed order, except for those that a neighbouring block covers.
void add_voxel_facets(const TransformedShape& shape, const Box& box, std::vector<Facet>& facets);

[[nodiscard]] bool has_blocks_in(const TransformedShape& shape, const Box& box);

/// The bounds of voxels are loose, by an amount that depends on past edits. If the voxels are rotated, a box can have
/// blocks in its bounds along their axes although it lies outside their exact bounds, and those blocks must not count.
[[nodiscard]] bool is_only_near_loose_bounds(const TransformedShape& shape, const Box& box);

/// Whether any block may overlap a box in world space. Unlike a test of the bounds, it does not depend on past edits.
[[nodiscard]] inline bool has_blocks_near(const TransformedShape& shape, const Box& box) {
  return has_blocks_in(shape.at_origin(), transformed_bounds(box, shape.pose.inverse())) &&
         !is_only_near_loose_bounds(shape, box);
}

/// Returns a checksum of the shapes and positions of the blocks that overlap `box`, or 0 if there are none.
[[nodiscard]] std::uint64_t checksum_of_blocks(const TransformedShape& shape, const Box& box);

/// Appends world-space boxes that enclose every block that differs from `before`.
void add_edited_boxes(const TransformedShape& shape, const VoxelWorld& before, std::vector<Box>& boxes);

/// Whether a point is inside a block. In a block that is not convex, only the part behind all of its polygons counts.
[[nodiscard]] bool is_inside_block(const TransformedShape& shape, Vec3 point);

/// For a point inside a block, returns the axis direction and the distance to the nearest empty cell, with a bias
/// upward.
[[nodiscard]] Plane find_exit(const TransformedShape& shape, Vec3 point);

[[nodiscard]] std::optional<CastHit> cast_ray_at_voxels(const TransformedShape& shape, const Ray& ray, float duration);

}  // namespace throng::detail::physics
