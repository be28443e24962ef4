#pragma once

#include <throng/physics/shape.hpp>
#include <throng/scene/voxels.hpp>

#include "physics/convex.hpp"
#include "physics/geometry.hpp"

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace throng::detail::physics {

/// A sound shape, with its scale, somewhere. It owns nothing. It is either a surface, or made of convex pieces.
struct Form {
  ShapeKind kind = ShapeKind::box;
  Vec3 size{1};
  RigidTransform pose = {};
  const Geometry* geometry = nullptr;
  const Voxels* voxels = nullptr;

  static Form of(const Shape& shape, const RigidTransform& pose) {
    const bool has_geometry = shape.kind >= ShapeKind::hull && shape.kind != ShapeKind::voxels;
    return {shape.kind, shape.size, pose, has_geometry ? geometry_of(shape) : nullptr};
  }

  [[nodiscard]] bool is_surface() const { return physics::is_surface(kind); }

  [[nodiscard]] std::uint32_t piece_count() const {
    if (is_surface()) return 0;
    return geometry != nullptr ? static_cast<std::uint32_t>(geometry->parts.size()) : 1;
  }

  [[nodiscard]] Convex piece(std::uint32_t index) const {
    return geometry != nullptr ? geometry->parts[index].convex(size, pose) : Convex::of(kind, size, nullptr, pose);
  }

  /// Calls `visit(index, piece)`, in order, for at least those that touch a box. `spare` is left as it was.
  template <class Visit>
  void for_pieces_in(const Box& box, std::vector<std::uint32_t>& spare, const Visit& visit) const {
    if (piece_count() <= BoxTree::width || least_of(size) != most_of(size)) {
      for (std::uint32_t index = 0; index < piece_count(); ++index) {
        const Convex each = piece(index);
        if (piece_count() == 1 || each.bounds().overlaps(box)) visit(index, each);
      }
      return;
    }
    const std::size_t first = spare.size();
    geometry->tree.overlapping(unscaled(placed(box, pose.inverse())), spare);
    std::ranges::sort(std::span(spare).subspan(first));
    for (std::size_t i = first, end = spare.size(); i < end; ++i) visit(spare[i], piece(spare[i]));
    spare.resize(first);
  }

  /// From its own space to that of its geometry or cells.
  [[nodiscard]] Box unscaled(const Box& box) const { return {box.min / size, box.max / size}; }

  /// That of voxels may be too large, by how much depends on past edits.
  [[nodiscard]] Box bounds() const;
};

}  // namespace throng::detail::physics
