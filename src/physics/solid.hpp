#pragma once

#include "physics/convex.hpp"
#include "physics/facet.hpp"
#include "physics/hull.hpp"

#include <array>
#include <cstddef>
#include <span>

namespace throng::detail::physics {

/// All that lies within a radius of a point, a segment, a facet or a polyhedron, written out corner by corner. Every
/// pair of shapes is tested in this one form.
class Solid {
 public:
  explicit Solid(const Convex& convex);

  /// It has one face, the front.
  explicit Solid(const Facet& facet);

  [[nodiscard]] std::span<const Vec3> corners() const { return {corners_.data(), corner_count_}; }
  [[nodiscard]] std::span<const HullEdge> edges() const { return topology_->edges; }
  [[nodiscard]] float radius() const { return radius_; }

  [[nodiscard]] std::size_t face_count() const { return topology_->faces.size(); }
  [[nodiscard]] Vec3 normal(std::size_t face) const { return {planes_[face]}; }
  [[nodiscard]] float height_over(std::size_t face, Vec3 point) const {
    return dot(normal(face), point) - planes_[face].w;
  }

  /// The numbers of a face's corners, counter-clockwise from outside.
  [[nodiscard]] std::span<const std::uint8_t> rim(std::size_t face) const {
    return {&topology_->rims[topology_->faces[face].first], topology_->faces[face].count};
  }

  /// The face whose normal is nearest to a direction. It must have one.
  [[nodiscard]] std::size_t face_toward(Vec3 direction) const;
  [[nodiscard]] std::size_t corner_toward(Vec3 direction) const;

 private:
  void add_box(const Convex& box);
  void add_hull(const Convex& hull);

  // Only the start of each array is filled. A plane is its normal and its offset.
  std::array<Vec3, max_hull_corners> corners_;
  std::array<Vec4, max_hull_faces> planes_;
  std::size_t corner_count_ = 0;
  const Topology* topology_ = nullptr;
  float radius_ = 0;
};

/// The faces of a box go -x, +x, -y, +y, -z, +z.
inline std::size_t box_face(int axis, bool is_positive) {
  return static_cast<std::size_t>(2 * axis) + (is_positive ? 1 : 0);
}

}  // namespace throng::detail::physics
