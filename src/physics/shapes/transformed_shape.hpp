// Shapes as collision detection sees them.
//
// A public `Shape` is a kind, a size and shared `Geometry`. A `TransformedShape` adds a pose, and is one of two things:
// - a set of convex *pieces* (convex_shape.hpp): one for a box, sphere, capsule or hull, and several for a compound
// - a *surface* of facets (facet.hpp): a triangle mesh, or the exposed faces of voxels (voxel_shape.hpp)
#pragma once

#include <throng/physics/shape.hpp>
#include <throng/scene/voxels.hpp>

#include "core/internal/assert.hpp"
#include "physics/shapes/convex_shape.hpp"
#include "physics/shapes/geometry.hpp"

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace throng::detail::physics {

/// A valid shape with its scale and pose. It does not own its geometry or its voxels.
struct TransformedShape {
  ShapeKind kind = ShapeKind::box;
  Vec3 size{1};
  RigidTransform pose = {};
  const Geometry* geometry = nullptr;
  const Voxels* voxels = nullptr;

  static TransformedShape of(const Shape& shape, const RigidTransform& pose, Vec3 scale = Vec3(1)) {
    const bool has_geometry = !is_primitive(shape.kind) && shape.kind != ShapeKind::voxels;
    return {shape.kind, shape.size * glm::abs(scale), pose, has_geometry ? geometry_of(shape) : nullptr};
  }

  /// Returns the same shape in its own local space.
  [[nodiscard]] TransformedShape at_origin() const { return {kind, size, {}, geometry, voxels}; }

  [[nodiscard]] bool is_surface() const { return physics::is_surface(kind); }

  [[nodiscard]] std::uint32_t piece_count() const {
    if (is_surface()) return 0;
    return geometry != nullptr ? static_cast<std::uint32_t>(geometry->parts.size()) : 1;
  }

  [[nodiscard]] ConvexShape piece(std::uint32_t index) const {
    THRONG_ASSERT(index < piece_count());
    return geometry != nullptr ? geometry->parts[index].convex(size, pose) : ConvexShape::of(kind, size, nullptr, pose);
  }

  /// The midphase of a compound: calls `visit(index, piece)`, in index order, for at least the pieces that overlap
  /// `box`. It uses the end of `stack` and restores it, so calls can nest.
  template <class Visit>
  void for_pieces_in(const Box& box, std::vector<std::uint32_t>& stack, const Visit& visit) const {
    if (piece_count() <= Bvh::width || min_component(size) != max_component(size)) {
      for (std::uint32_t index = 0; index < piece_count(); ++index) {
        const ConvexShape each = piece(index);
        if (piece_count() == 1 || each.bounds().overlaps(box)) visit(index, each);
      }
      return;
    }
    const std::size_t first = stack.size();
    geometry->bvh.query_box(unscaled(transformed_bounds(box, pose.inverse())), stack);
    std::ranges::sort(std::span(stack).subspan(first));
    for (std::size_t i = first, end = stack.size(); i < end; ++i) visit(stack[i], piece(stack[i]));
    stack.resize(first);
  }

  /// Converts a box from the shape's local space to the unscaled space of its geometry or its voxel cells.
  [[nodiscard]] Box unscaled(const Box& box) const { return {box.min / size, box.max / size}; }

  /// Returns the axis-aligned bounds at this pose. Those of voxels are loose, by an amount that depends on past edits,
  /// so no result may depend on them.
  [[nodiscard]] Box bounds() const;

  /// Returns a checksum of the shape and its size. For voxels it covers the block table, but not the blocks. Sleeping
  /// islands are saved with it, so its value for a given shape must never change.
  [[nodiscard]] std::uint64_t checksum(std::uint64_t hash_of_geometry) const;
};

}  // namespace throng::detail::physics
