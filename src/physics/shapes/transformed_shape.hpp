// Shapes as collision detection sees them.
//
// A public `Shape` is a kind, a size and shared `Geometry`. A `TransformedShape` adds a pose, and is one of two things:
// - a set of convex *pieces* (convex_shape.hpp): one for a primitive or a hull, and several for a compound
// - a *surface* of facets (facet.hpp): a triangle mesh, a height field (height_field_shape.hpp), or the exposed faces
//   of voxels (voxel_shape.hpp)
#pragma once

#include <throng/physics/height_field.hpp>
#include <throng/physics/shape.hpp>
#include <throng/scene/voxels.hpp>

#include "core/internal/assert.hpp"
#include "physics/shapes/convex_shape.hpp"
#include "physics/shapes/geometry.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

namespace throng::detail::physics {

/// A valid shape with its scale and pose. It does not own its geometry or its cells.
struct TransformedShape {
  ShapeKind kind = ShapeKind::box;

  /// The shape's size times the magnitude of its scale, so it is always positive.
  Vec3 size{1};
  RigidTransform pose = {};

  /// The axes with a negative scale. `geometry` is mirrored already, and a primitive is its own mirror image.
  MirroredAxes mirrored_axes = 0;

  const Geometry* geometry = nullptr;
  const Voxels* voxels = nullptr;
  const HeightField* height_field = nullptr;

  /// The caller sets `voxels` or `height_field`, if the kind needs one.
  static TransformedShape of(const Shape& shape, const RigidTransform& pose, Vec3 scale = Vec3(1)) {
    TransformedShape made{shape.kind, shape.size * glm::abs(scale), pose};
    if (is_primitive(shape.kind)) return made;
    made.mirrored_axes = negative_axes_of(scale);
    if (!made.has_cells())
      made.geometry = made.mirrored_axes == 0 ? geometry_of(shape) : &geometry_of(shape)->mirrored(made.mirrored_axes);
    return made;
  }

  /// Returns the same shape in its own local space.
  [[nodiscard]] TransformedShape at_origin() const {
    return {kind, size, {}, mirrored_axes, geometry, voxels, height_field};
  }

  [[nodiscard]] bool is_surface() const { return physics::is_surface(kind); }
  [[nodiscard]] bool has_cells() const { return physics::has_cells(kind); }

  /// Whether it is a mesh or a height field, whose triangles packet_traversal.hpp finds.
  [[nodiscard]] bool has_packets() const { return kind == ShapeKind::mesh || kind == ShapeKind::height_field; }

  /// Whether it is mirrored an odd number of times, which reverses the winding of its facets.
  [[nodiscard]] bool is_inside_out() const { return std::popcount(mirrored_axes) % 2 != 0; }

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

  /// Converts a box from the shape's local space to the unscaled space of its geometry.
  [[nodiscard]] Box unscaled(const Box& box) const { return {box.min / size, box.max / size}; }

  /// Returns the axis-aligned bounds at this pose. Those of voxels are loose, by an amount that depends on past edits,
  /// so no result may depend on them.
  [[nodiscard]] Box bounds() const {
    return is_primitive(kind) ? ConvexShape::of(kind, size, nullptr, pose).bounds() : bounds_of_geometry();
  }

  /// Does the same for a shape that is not a primitive.
  [[nodiscard]] Box bounds_of_geometry() const;

  /// Returns a checksum of the shape, its size and its mirroring. It covers the block table of voxels and the layout of
  /// a height field, but not their cells. Sleeping islands are saved with it, so its value for a given shape must never
  /// change.
  [[nodiscard]] std::uint64_t checksum(std::uint64_t hash_of_geometry) const;

  // The rest is for voxels and height fields. In their *cell space*, a cell is one unit wide and nothing is mirrored.

  /// Returns the factor from cell space to the shape's local space. It is negative along the mirrored axes.
  [[nodiscard]] Vec3 cell_scale() const {
    const float side = height_field != nullptr ? height_field->options().cell_size : 1;
    return size * signs_of(mirrored_axes) * Vec3(side, 1, side);
  }
  [[nodiscard]] Box to_cells(const Box& box) const {
    return box_between(box.min / cell_scale(), box.max / cell_scale());
  }
  [[nodiscard]] Box from_cells(const Box& box) const {
    return box_between(box.min * cell_scale(), box.max * cell_scale());
  }

  /// Returns a checksum of the cells that overlap `box`, which is in local space, or 0 if there are none.
  [[nodiscard]] std::uint64_t checksum_of_cells(const Box& box) const;

  /// Returns a hash of all the cells. It is 0 for the other kinds of shape.
  [[nodiscard]] std::uint64_t hash_of_cells() const;

  // For these two, `before` has the same `checksum` and pose, but may point to an older copy of the cells.
  [[nodiscard]] bool has_same_cells(const TransformedShape& before) const;

  /// Appends world-space boxes that enclose every cell that differs.
  void add_edited_boxes(const TransformedShape& before, std::vector<Box>& boxes) const;

 private:
  static Box box_between(Vec3 one, Vec3 other) { return {glm::min(one, other), glm::max(one, other)}; }
};

}  // namespace throng::detail::physics
