// The midphase for pairs of shapes.
#include "physics/narrow_phase/collide_shapes.hpp"

#include "core/internal/assert.hpp"
#include "physics/narrow_phase/closest_points.hpp"
#include "physics/narrow_phase/sat.hpp"
#include "physics/narrow_phase/surface_manifolds.hpp"
#include "physics/shapes/voxel_shape.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

/// Calls `visit(piece)` for the pieces of b that may lie within `margin` of a. Everything is in the local space of a.
template <class Visit>
void for_pieces_near(const TransformedShape& a, TransformedShape b, const RigidTransform& pose_of_b, float margin,
                     Scratch& scratch, const Visit& visit) {
  b.pose = pose_of_b;
  if (b.piece_count() == 1) return visit(b.piece(0));
  b.for_pieces_in(a.bounds().expanded(margin), scratch.indices,
                  [&](std::uint32_t /*index*/, const ConvexShape& piece) { visit(piece); });
}

/// Whether a box or a round piece is within `radius` of a point.
bool is_within(const ConvexShape& piece, Vec3 point, float radius) {
  const Vec3 outside = glm::max(glm::abs(to_local(piece.pose, point)) - piece.half_extents, Vec3(0));
  return length_squared(outside) <= square(piece.radius + radius);
}

bool pieces_overlap(const ConvexShape& a, const ConvexShape& b) {
  const auto is_rounded_box = [](const ConvexShape& piece) { return piece.kind == ShapeKind::box || piece.is_round(); };
  if (b.kind == ShapeKind::sphere && is_rounded_box(a)) return is_within(a, b.pose.position, b.radius);
  if (a.kind == ShapeKind::sphere && is_rounded_box(b)) return is_within(b, a.pose.position, a.radius);
  if (a.kind == ShapeKind::box && b.kind == ShapeKind::box)
    return sat_boxes(OrientedBox::of(a), OrientedBox::of(b), 0).max_separation() <= 0;
  return overlaps(a.relative_to(a.pose), ConvexProxy(b.relative_to(a.pose)));
}

/// Tests the packets nearest to the centre first, since those are the likeliest to overlap.
bool packets_overlap_sphere(const TransformedShape& surface, Vec3 centre, float radius) {
  float reach = radius;
  for_packets_around(surface, centre, reach, [&](const TrianglePacket& packet) {
    if (overlaps_sphere(packet, centre, radius)) reach = -1;
  });
  return reach < 0;
}

bool packets_overlap(const TransformedShape& surface, const ConvexShape& piece) {
  if (piece.kind == ShapeKind::sphere) return packets_overlap_sphere(surface, piece.pose.position, piece.radius);
  const EnclosingBox box = EnclosingBox::of(piece, 1e-4F);
  const ConvexProxy convex(piece);
  float duration = 0;
  const auto test = [&](const TrianglePacket& packet) {
    for_each_lane(near_lanes(packet, box), [&](std::size_t lane) {
      if (duration == 0 && overlaps(packet.facet(lane), convex)) duration = -1;
    });
  };
  for_packets_along(surface, {box.bounds.centre(), Vec3(0)}, 0.5F * box.bounds.size(), duration, test);
  return duration < 0;
}

bool voxels_overlap(const TransformedShape& voxels, const ConvexShape& piece, Scratch& scratch) {
  if (is_inside_block(voxels, piece.pose.position)) return true;
  find_facets(voxels, piece.bounds(), scratch);
  const ConvexProxy convex(piece);
  return std::ranges::any_of(scratch.facets, [&](const Facet& facet) { return overlaps(facet, convex); });
}

/// Everything is in the local space of `shape`.
bool overlaps_piece(const TransformedShape& shape, const ConvexShape& piece, Scratch& scratch) {
  if (shape.has_packets()) return packets_overlap(shape, piece);
  if (shape.kind == ShapeKind::voxels) return voxels_overlap(shape, piece, scratch);
  bool found = false;
  shape.for_pieces_in(piece.bounds(), scratch.indices, [&](std::uint32_t /*index*/, const ConvexShape& other) {
    found = found || pieces_overlap(other, piece);
  });
  return found;
}

}  // namespace

void collide_shapes(const TransformedShape& a, const TransformedShape& b, const RigidTransform& pose_of_b, float margin,
                    Scratch& scratch, std::vector<ReducedManifold>& manifolds) {
  THRONG_ASSERT(!b.is_surface());
  const TransformedShape local = a.at_origin();
  Manifold manifold;
  for_pieces_near(local, b, pose_of_b, margin, scratch, [&](const ConvexShape& piece) {
    if (local.is_surface()) return collide_surface(local, piece, margin, scratch, manifolds);
    const auto add = [&](std::uint32_t /*index*/, const ConvexShape& other) {
      if (manifold.collide(other, piece, margin))
        manifolds.push_back(ReducedManifold::of(manifold.normal, manifold.points()));
    };
    if (local.piece_count() == 1) return add(0, local.piece(0));
    local.for_pieces_in(piece.bounds().expanded(margin), scratch.indices, add);
  });
}

bool overlap(const TransformedShape& a, const TransformedShape& b, Scratch& scratch) {
  if (b.is_surface()) return !a.is_surface() && overlap(b, a, scratch);
  if (a.piece_count() == 1 && b.piece_count() == 1) return pieces_overlap(a.piece(0), b.piece(0));
  const TransformedShape local = a.at_origin();
  bool found = false;
  for_pieces_near(local, b, to_local(a.pose, b.pose), 0, scratch,
                  [&](const ConvexShape& piece) { found = found || overlaps_piece(local, piece, scratch); });
  return found;
}

}  // namespace throng::detail::physics
