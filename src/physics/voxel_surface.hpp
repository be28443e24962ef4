// Voxels as facets. Everything here is in the form's own space, with its scale.
#pragma once

#include "physics/distance.hpp"
#include "physics/facet.hpp"
#include "physics/form.hpp"

#include <cstdint>
#include <optional>
#include <vector>

namespace throng::detail::physics {

/// Appends the facets of blocks that touch a box, but for those that a neighbour covers. Their order is fixed.
void add_voxel_facets(const Form& form, const Box& box, std::vector<Facet>& facets);

[[nodiscard]] bool has_blocks_in(const Form& form, const Box& box);

/// Changes when a block that touches the box does. 0 if there is none.
[[nodiscard]] std::uint64_t stamp_of_blocks(const Form& form, const Box& box);

/// Appends boxes, in the world's space, around all the blocks that were otherwise `before`.
void add_edited_boxes(const Form& form, const VoxelWorld& before, std::vector<Box>& boxes);

/// Whether the point is inside a block. Of a shape that is not convex, only the part behind all its polygons counts.
[[nodiscard]] bool is_buried(const Form& form, Vec3 point);

/// The direction along an axis in which a buried point is soonest in the open, with how far that is. Up is preferred.
[[nodiscard]] Plane way_out(const Form& form, Vec3 point);

[[nodiscard]] std::optional<Strike> ray_at_voxels(const Form& form, const Ray& ray, float duration);

}  // namespace throng::detail::physics
