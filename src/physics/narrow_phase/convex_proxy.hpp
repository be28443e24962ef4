// The one representation of a convex shape on which GJK, EPA and clipping all work.
#pragma once

#include "core/internal/assert.hpp"
#include "physics/float4.hpp"
#include "physics/shapes/convex_hull.hpp"
#include "physics/shapes/convex_shape.hpp"
#include "physics/shapes/facet.hpp"
#include "physics/shapes/oriented_box.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace throng::detail::physics {

/// What is left of a convex shape without its radius. A sphere's core is a point, and a capsule's is a segment.
enum class Core : std::uint8_t { point, segment, facet, box, hull, cylinder };

/// A core that is rounded by a radius, with its vertices already transformed. It lives on the stack, and must not
/// outlive the hull that it was made from.
class ConvexProxy {
 public:
  explicit ConvexProxy(const ConvexShape& convex);

  /// The proxy of a facet has a single face, the front.
  explicit ConvexProxy(const Facet& facet);

  /// Returns the capsule that has a cylinder's axis and radius.
  [[nodiscard]] ConvexProxy enclosing_capsule() const;

  [[nodiscard]] Core core() const { return core_; }
  [[nodiscard]] bool is_round() const { return core_ <= Core::segment; }
  [[nodiscard]] float radius() const { return radius_; }

  /// A point in the middle of the core.
  [[nodiscard]] Vec3 centre() const { return frame_.centre; }

  /// The unit axis of a capsule or a cylinder.
  [[nodiscard]] Vec3 axis() const { return frame_.axes.y; }

  /// The pose and the `ConvexShape::half_extents` of a box, a hull or a cylinder.
  [[nodiscard]] const OrientedBox& frame() const {
    THRONG_ASSERT(core_ >= Core::box);
    return frame_;
  }

  /// The vertices of a cylinder are the centres of its caps, so they do not bound it as `support_point` does.
  [[nodiscard]] std::span<const Vec3> vertices() const { return {vertices_.data(), vertex_count_}; }
  [[nodiscard]] std::span<const HullEdge> edges() const { return topology().edges; }

  /// A round shape has no faces. Those of a cylinder are its caps, at -y and +y, which have no vertices.
  [[nodiscard]] std::size_t face_count() const { return topology().faces.size(); }

  /// Returns the indices of a face's vertices, counter-clockwise as seen from outside.
  [[nodiscard]] std::span<const std::uint8_t> face_vertices(std::size_t face) const {
    const Topology& all = topology();
    return {all.face_indices.data() + all.faces[face].first, all.faces[face].count};
  }

  [[nodiscard]] Vec3 normal(std::size_t face) const;

  /// Returns how far the surface may lie from the plane of a face, in metres. Only a hull's faces are not exactly flat.
  [[nodiscard]] float face_tolerance() const {
    return hull_ != nullptr ? face_merge_tolerance * hull_->outer_radius * max_component(frame_.half_extents) : 0;
  }

  /// Returns the face whose normal is closest to `direction`, among those that reach furthest along it. The proxy must
  /// have a face.
  [[nodiscard]] std::size_t support_face(Vec3 direction) const;

  /// Returns the vertex that lies furthest along `direction`.
  [[nodiscard]] std::size_t support_vertex(Vec3 direction) const {
    const Vec3x4 along = Vec3x4::splat(direction);
    LaneArgmax furthest(dot(offsets_[0], along));
    for (std::size_t block = 1; 4 * block < vertex_count_; ++block) furthest.add(dot(offsets_[block], along));
    return std::min(furthest.index(), vertex_count_ - 1);
  }

  /// The support function: returns the point of the core that lies furthest along `direction`.
  [[nodiscard]] Vec3 support_point(Vec3 direction) const {
    return core_ == Core::cylinder ? centre() + cylinder_support(direction) : vertices_[support_vertex(direction)];
  }

  /// Returns the same point relative to `centre()`, which keeps its precision far from the origin.
  [[nodiscard]] Vec3 support_offset(Vec3 direction) const {
    if (core_ == Core::cylinder) return cylinder_support(direction);
    const std::size_t vertex = support_vertex(direction);
    return offsets_[vertex / 4][static_cast<int>(vertex % 4)];
  }

  /// Returns the unit vector at right angles to a cylinder's axis that is closest to `direction`. If the sideways part
  /// of `direction` is no longer than `min_length`, it returns the cylinder's own x axis.
  [[nodiscard]] Vec3 radial_direction(Vec3 direction, float min_length = 1e-15F) const {
    const float x = dot(frame_.axes.x, direction);
    const float z = dot(frame_.axes.z, direction);
    const float sideways = std::sqrt(x * x + z * z);
    return sideways > min_length ? (frame_.axes.x * x + frame_.axes.z * z) * (1 / sideways) : frame_.axes.x;
  }

 private:
  ConvexProxy(Vec3 centre, Vec3 axis, float half_length, float radius);

  void set_segment(float half_length);
  void set_block(std::size_t block, const Vec3x4& offsets);

  [[nodiscard]] const Topology& topology() const { return hull_ != nullptr ? hull_->topology : fixed_topology(); }
  [[nodiscard]] const Topology& fixed_topology() const;

  [[nodiscard]] Vec3 cylinder_support(Vec3 direction) const {
    return axis() * std::copysign(frame_.half_extents.y, dot(axis(), direction)) +
           radial_direction(direction) * frame_.half_extents.x;
  }

  /// The vertices relative to the centre, in blocks of four. The last block is filled by repeating the last vertex.
  /// Only the start of this array and of the next is initialised.
  std::array<Vec3x4, max_hull_corners / 4> offsets_;

  /// One spare element lets each vertex be written as four floats.
  std::array<Vec3, max_hull_corners + 1> vertices_;
  std::size_t vertex_count_ = 0;

  /// A facet and an enclosing capsule set only the centre and the y axis, which is a facet's normal.
  OrientedBox frame_;
  const ConvexHull* hull_ = nullptr;
  float radius_ = 0;
  Core core_ = Core::point;
};

}  // namespace throng::detail::physics
