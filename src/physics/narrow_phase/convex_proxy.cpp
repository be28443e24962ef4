// Expands primitives and facets into vertices. Face normals are transformed only when they are asked for.
#include "physics/narrow_phase/convex_proxy.hpp"

#include "core/internal/assert.hpp"

#include <algorithm>
#include <cstring>

namespace throng::detail::physics {
namespace {

/// The connectivity of each kind of core, except for hulls, which store their own.
struct Topologies {
  Topology point{};
  Topology cylinder{{{0, 0}, {0, 0}}, {}, {}};
  Topology segment{{}, {}, {{0, 1, 0, 0}}};
  Topology triangle{{{0, 3}}, {0, 1, 2}, {{0, 1, 2, 2}, {1, 2, 0, 0}, {2, 0, 1, 1}}};
  Topology quadrilateral{{{0, 4}}, {0, 1, 2, 3}, {{0, 1, 2, 3}, {1, 2, 3, 0}, {2, 3, 0, 1}, {3, 0, 1, 2}}};

  /// Bits 0, 1 and 2 of a box vertex's index are set if it lies on the positive side of x, y and z.
  Topology box{{{0, 4}, {4, 4}, {8, 4}, {12, 4}, {16, 4}, {20, 4}},
               {0, 4, 6, 2, 1, 3, 7, 5, 0, 1, 5, 4, 2, 6, 7, 3, 0, 2, 3, 1, 4, 5, 7, 6},
               {{0, 1, 2, 4},
                {2, 3, 0, 6},
                {4, 5, 6, 0},
                {6, 7, 4, 2},
                {0, 2, 1, 4},
                {1, 3, 0, 5},
                {4, 6, 5, 0},
                {5, 7, 4, 1},
                {0, 4, 1, 2},
                {1, 5, 0, 3},
                {2, 6, 3, 0},
                {3, 7, 2, 1}}};
};

bool is_uniform_scale(Vec3 scale) { return scale.x == scale.y && scale.y == scale.z; }

}  // namespace

ConvexProxy::ConvexProxy(const ConvexShape& convex)
    : frame_(OrientedBox::of(convex)), hull_(convex.hull), radius_(convex.radius) {
  if (convex.kind == ShapeKind::sphere) {
    vertices_[0] = convex.pose.position;
    offsets_[0] = Vec3x4::splat(Vec3(0));
    vertex_count_ = 1;
    return;
  }
  if (convex.kind == ShapeKind::capsule || convex.kind == ShapeKind::cylinder) {
    core_ = convex.kind == ShapeKind::capsule ? Core::segment : Core::cylinder;
    set_segment(convex.half_extents.y);
    return;
  }

  const Matrix3 scaled{frame_.axes.x * convex.half_extents.x, frame_.axes.y * convex.half_extents.y,
                       frame_.axes.z * convex.half_extents.z};
  if (convex.kind == ShapeKind::box) {
    core_ = Core::box;
    vertex_count_ = 8;
    const Vec3x4 square =
        Vec3x4::splat(scaled.x) * Float4{-1, 1, -1, 1} + Vec3x4::splat(scaled.y) * Float4{-1, -1, 1, 1};
    set_block(0, square - Vec3x4::splat(scaled.z));
    set_block(1, square + Vec3x4::splat(scaled.z));
    return;
  }
  THRONG_ASSERT(hull_ != nullptr && hull_->vertex_blocks.size() <= offsets_.size());
  core_ = Core::hull;
  vertex_count_ = hull_->vertices.size();
  for (std::size_t block = 0; const Vec3x4& local : hull_->vertex_blocks) set_block(block++, scaled * local);
}

ConvexProxy::ConvexProxy(const Facet& facet) : vertex_count_(facet.count), core_(Core::facet) {
  const auto& [first, second, third, last] = facet.vertices;
  std::ranges::copy(facet.vertices, vertices_.begin());
  frame_.centre = 0.25F * ((first + second) + (third + last));
  frame_.axes.y = facet.normal;
  offsets_[0] = Vec3x4::of(first, second, third, facet.vertices[facet.count - 1]) - Vec3x4::splat(frame_.centre);
}

ConvexProxy::ConvexProxy(Vec3 centre, Vec3 axis, float half_length, float radius)
    : radius_(radius), core_(Core::segment) {
  frame_.centre = centre;
  frame_.axes.y = axis;
  set_segment(half_length);
}

ConvexProxy ConvexProxy::enclosing_capsule() const {
  THRONG_ASSERT(core_ == Core::cylinder);
  return {centre(), axis(), frame_.half_extents.y, frame_.half_extents.x};
}

void ConvexProxy::set_segment(float half_length) {
  const Vec3 to_end = axis() * half_length;
  offsets_[0] = Vec3x4::splat(to_end) * Float4{-1, 1, 1, 1};
  vertices_[0] = centre() - to_end;
  vertices_[1] = centre() + to_end;
  vertex_count_ = 2;
}

void ConvexProxy::set_block(std::size_t block, const Vec3x4& offsets) {
  offsets_[block] = offsets;
  const Vec3x4 points = offsets + Vec3x4::splat(centre());
  Vec3* vertex = &vertices_[4 * block];
  for (const Float4 point : transpose4(points.x, points.y, points.z, points.z))
    std::memcpy(static_cast<void*>(vertex++), &point, sizeof point);
}

const Topology& ConvexProxy::fixed_topology() const {
  static const Topologies all;
  switch (core_) {
    case Core::point: return all.point;
    case Core::segment: return all.segment;
    case Core::facet: return vertex_count_ == 3 ? all.triangle : all.quadrilateral;
    case Core::cylinder: return all.cylinder;
    default: return all.box;
  }
}

Vec3 ConvexProxy::normal(std::size_t face) const {
  THRONG_ASSERT(face < face_count());
  switch (core_) {
    case Core::box: return frame_.normal(face);
    case Core::cylinder: return face == 0 ? -axis() : axis();
    case Core::hull: {
      const Vec3 unscaled = hull_->planes[face].normal;
      const Vec3 scale = frame_.half_extents;
      return frame_.axes * (is_uniform_scale(scale) ? unscaled : glm::normalize(unscaled / scale));
    }
    default: return frame_.axes.y;
  }
}

std::size_t ConvexProxy::support_face(Vec3 direction) const {
  THRONG_ASSERT(!is_round());
  if (core_ == Core::facet) return 0;
  if (core_ == Core::box) return frame_.support_face(direction);
  if (core_ == Core::cylinder) return dot(axis(), direction) > 0 ? 1 : 0;

  const std::span<const std::uint8_t> faces = hull_->faces_around(support_vertex(direction));
  if (!is_uniform_scale(frame_.half_extents))
    return faces[argmax(faces.size(), [&](std::size_t i) { return dot(normal(faces[i]), direction); })];
  const Vec3 local = frame_.axes.transposed_times(direction);
  return faces[argmax(faces.size(), [&](std::size_t i) { return dot(hull_->planes[faces[i]].normal, local); })];
}

}  // namespace throng::detail::physics
