// On its own, every facet has edges to catch on, even in the middle of a flat floor: these are *ghost collisions* with
// internal edges. So a contact at an edge counts only if the edge is *active*, which means that no facet at that
// point rises above the contact plane. That test needs no adjacency data, so it also works for edited voxels and for
// T-junctions. Meshes and height fields have edge flags that spare most facets the test, and most of their contacts
// come from feature_contacts.hpp. The remaining facets are collided one at a time, as convex shapes.
#include "physics/narrow_phase/surface_manifolds.hpp"

#include "core/internal/assert.hpp"
#include "physics/narrow_phase/feature_contacts.hpp"
#include "physics/narrow_phase/segment_distance.hpp"
#include "physics/shapes/height_field_shape.hpp"
#include "physics/shapes/voxel_shape.hpp"

#include <algorithm>
#include <optional>

namespace throng::detail::physics {
namespace {

/// The most manifolds between one convex piece and a surface. The deepest are kept.
constexpr std::size_t max_surface_manifolds = 12;

/// Whether a facet passes through `point`, and has a vertex above the plane there that has this normal.
bool rises_above(const Facet& facet, Vec3 point, Vec3 normal, FeatureTolerance tolerance) {
  if (std::abs(facet.signed_distance(point)) > tolerance.distance ||
      !facet.contains_projection(point, tolerance.distance))
    return false;
  return std::ranges::any_of(facet.polygon(), [&](Vec3 vertex) {
    return dot(vertex - point, normal) > tolerance.distance + tolerance.angle * length(vertex - point);
  });
}

/// Whether the surface really ends, or bends away, at a point of `facets[own]`.
bool is_active_among(std::span<const Facet> facets, std::size_t own, Vec3 point, Vec3 normal) {
  const FeatureTolerance tolerance = rounding_tolerance_at(point);
  if (rises_above(facets[own], point, normal, tolerance)) return false;

  // Search outward from the facet's own index, because neighbours in space tend to be neighbours in the list.
  for (std::size_t distance = 1; distance <= std::max(own, facets.size() - 1 - own); ++distance) {
    if (distance <= own && rises_above(facets[own - distance], point, normal, tolerance)) return false;
    if (own + distance < facets.size() && rises_above(facets[own + distance], point, normal, tolerance)) return false;
  }
  return true;
}

float min_separation_of(std::span<const ContactPoint> points) {
  return std::ranges::min(points, {}, &ContactPoint::gap).gap;
}

/// Whether a contact point lies at an active edge or vertex of a facet. One that GJK or clipping has left just beside
/// an edge or a vertex has no neighbour through it, and would seem active. So it is moved to the edge, and any vertex
/// that rises from there must be active too.
template <class IsActive>
bool is_at_active_edge(const Facet& facet, Vec3 point, Vec3 normal, const IsActive& is_active) {
  const Vec3 on_edge = FacetEdges(facet.polygon(), facet.normal).closest_on_edges(point);
  if (!is_active(on_edge, normal)) return false;
  const float max_slope = rounding_tolerance_at(point).angle;
  return std::ranges::all_of(facet.polygon(), [&](Vec3 vertex) {
    return dot(vertex - on_edge, normal) <= max_slope * length(vertex - on_edge) || is_active(vertex, normal);
  });
}

/// Collides a piece with a facet that faces it, and returns whether there is a manifold. `is_active(point, normal)`
/// tests a point on one of the facet's edges.
template <class IsActive>
bool collide_facet(Manifold& manifold, const Facet& front, bool has_convex_edge, const ConvexProxy& piece, float margin,
                   const IsActive& is_active) {
  const Vec3 lowest = piece.support_point(-front.normal);
  const float height = front.signed_distance(lowest) - piece.radius();
  if (height > margin) return false;

  // The commonest cases need no GJK: the piece rests on the facet's face, or can touch nothing else.
  const ConvexProxy facet(front);
  if (height > -resting_penetration) {
    if (!has_convex_edge) return manifold.clip_to_face(facet, 0, piece, margin);
    if (front.contains_projection(lowest, 0) && manifold.clip_to_face(facet, 0, piece, margin)) return true;
  }
  if (!manifold.collide(facet, piece, margin)) return false;
  const auto is_on_active_edge = [&](const ContactPoint& contact) {
    return is_at_active_edge(front, contact.position - manifold.normal * contact.gap, manifold.normal, is_active);
  };
  if (manifold.normal == front.normal) return true;
  if (has_convex_edge && std::ranges::any_of(manifold.points(), is_on_active_edge)) return true;

  // The edge is internal, so use the face normal instead. If that gives a far deeper penetration, the piece is beside
  // the facet and not on it.
  const float deepest = 2 * std::min(manifold.separation, 0.0F) - resting_penetration;
  return manifold.clip_to_face(facet, 0, piece, margin) && min_separation_of(manifold.points()) >= deepest;
}

/// Merges the manifolds of coplanar facets, so that a flat floor gives one manifold however it is tessellated.
class ManifoldMerger {
 public:
  ManifoldMerger(std::vector<Scratch::Cluster>& storage, Vec3 centre) : storage_(storage), centre_(centre) {}

  void add(Vec3 normal, std::span<const ContactPoint> points) {
    THRONG_ASSERT(!points.empty());
    const float offset = dot(normal, points[0].position - centre_) - points[0].gap;
    const auto is_alike = [&](const Scratch::Cluster& other) {
      return dot(other.normal, normal) > 0.9999F && std::abs(other.offset - offset) < 0.01F;
    };
    const auto index = static_cast<std::size_t>(std::ranges::find_if(used(), is_alike) - used().begin());
    if (index == count_) {
      if (++count_ > storage_.size()) storage_.emplace_back();
      storage_[index].normal = normal;
      storage_[index].offset = offset;
      storage_[index].points.clear();
    }
    for (const ContactPoint& point : points) storage_[index].points.push_back(point);
  }

  [[nodiscard]] bool has_penetration() const {
    return std::ranges::any_of(used(), [](const Scratch::Cluster& each) { return min_separation_of(each.points) < 0; });
  }

  void append_to(std::vector<ReducedManifold>& manifolds) const {
    const std::size_t first = manifolds.size();
    for (const Scratch::Cluster& cluster : used()) {
      const ReducedManifold reduced = ReducedManifold::of(cluster.normal, cluster.points);
      if (manifolds.size() - first < max_surface_manifolds) {
        manifolds.push_back(reduced);
        continue;
      }
      const auto separation_of = [](const ReducedManifold& each) { return each.points[0].gap; };
      ReducedManifold& shallowest = *std::ranges::max_element(std::span(manifolds).subspan(first), {}, separation_of);
      if (separation_of(reduced) < separation_of(shallowest)) shallowest = reduced;
    }
  }

 private:
  [[nodiscard]] std::span<const Scratch::Cluster> used() const { return {storage_.data(), count_}; }

  std::vector<Scratch::Cluster>& storage_;
  Vec3 centre_;
  std::size_t count_ = 0;
};

void collide_voxel_facets(const TransformedShape& voxels, const ConvexShape& piece, float margin, Scratch& scratch,
                          ManifoldMerger& merger) {
  find_facets(voxels, piece.bounds().expanded(margin), scratch);
  const std::span<const Facet> facets = scratch.facets;
  if (facets.empty()) return;
  const ConvexProxy convex(piece);
  Manifold manifold;
  for (std::size_t i = 0; i < facets.size(); ++i) {
    const auto is_active = [&](Vec3 point, Vec3 normal) { return is_active_among(facets, i, point, normal); };
    if (facets[i].signed_distance(piece.pose.position) >= 0 &&
        collide_facet(manifold, facets[i], true, convex, margin, is_active))
      merger.add(manifold.normal, manifold.points());
  }
}

/// A thin piece that has pierced a fine mesh is, for each triangle alone, quickest to push out sideways, and that way
/// is closed by internal edges. So this adds a contact along the normal of the triangle that lies between the piece's
/// centre and its deepest point.
void add_piercing_contact(std::span<const NearTriangles> all, const ConvexProxy& piece, ManifoldMerger& merger) {
  for (const NearTriangles& near : all) {
    for_each_lane(near.lanes, [&](std::size_t lane) {
      const Facet front = near.front_of(lane);
      const Vec3 lowest = piece.support_point(-front.normal);
      const float height = front.signed_distance(lowest);
      if (height > -resting_penetration) return;
      const Vec3 entry = glm::mix(lowest, piece.centre(), height / (height - front.signed_distance(piece.centre())));
      const ContactPoint contact{lowest - front.normal * piece.radius(), height - piece.radius()};
      if (front.contains_projection(entry, 1e-4F)) merger.add(front.normal, {&contact, 1});
    });
  }
}

/// Collides the triangles that are marked for the general convex test.
void collide_general_triangles(std::span<const NearTriangles> all, const ConvexShape& piece, float margin,
                               ManifoldMerger& merger) {
  const auto is_active = [&](Vec3 point, Vec3 normal) {
    return is_active_at(all, point, normal, rounding_tolerance_at(point));
  };
  const ConvexProxy convex(piece);
  Manifold manifold;
  for (const NearTriangles& near : all) {
    const LaneMask with_convex_edge = near.convex(0) | near.convex(1) | near.convex(2);
    for_each_lane(near.general, [&](std::size_t lane) {
      if (collide_facet(manifold, near.front_of(lane), (with_convex_edge >> lane & 1U) != 0, convex, margin, is_active))
        merger.add(manifold.normal, manifold.points());
    });
  }
  if (!merger.has_penetration()) add_piercing_contact(all, convex, merger);
}

void collide_packets(const TransformedShape& surface, const ConvexShape& piece, float margin, Scratch& scratch,
                     ManifoldMerger& merger) {
  const EnclosingBox box = EnclosingBox::of(piece, margin);
  find_packets(surface, box.bounds, scratch.packets);
  if (scratch.packets.found.empty()) return;
  FeatureLists& features = scratch.features;
  find_near_triangles(scratch.packets.found, box, features.near);
  if (features.near.empty()) return;

  find_feature_contacts(piece, margin, features);
  for (const FeatureContact& contact : features.contacts) merger.add(contact.normal, {&contact.point, 1});
  if (std::ranges::any_of(features.near, [](const NearTriangles& near) { return near.general != 0; }))
    collide_general_triangles(features.near, piece, margin, merger);
}

/// Returns the manifold that pushes a piece out, if its centre is inside a block or under a height field's surface.
std::optional<ReducedManifold> manifold_if_buried(const TransformedShape& surface, const ConvexShape& piece) {
  const Vec3 centre = piece.pose.position;
  if (surface.kind == ShapeKind::voxels && is_inside_block(surface, centre)) {
    const Plane exit_plane = find_exit(surface, centre);
    return ReducedManifold{exit_plane.normal, 1, {{{centre, -exit_plane.offset - piece.inner_radius()}}}};
  }
  if (surface.kind != ShapeKind::height_field) return std::nullopt;
  const std::optional<GroundExit> way_out = find_ground_exit(surface, centre);
  if (!way_out) return std::nullopt;

  // A hole has no walls to rest against, so only the centre is kept inside it.
  const float depth = way_out->distance + (way_out->is_into_hole ? 0 : piece.inner_radius());
  return ReducedManifold{way_out->direction, 1, {{{centre, -depth}}}};
}

}  // namespace

void find_facets(const TransformedShape& surface, const Box& box, Scratch& scratch) {
  THRONG_ASSERT(surface.is_surface());
  scratch.facets.clear();
  if (surface.kind == ShapeKind::voxels) return add_voxel_facets(surface, box, scratch.facets);
  find_packets(surface, box, scratch.packets);
  for (const TrianglePacket* packet : scratch.packets.found) {
    for_each_lane(packet->used, [&](std::size_t lane) {
      if (const Facet facet = packet->facet(lane); facet.bounds().overlaps(box)) scratch.facets.push_back(facet);
    });
  }
}

void collide_surface(const TransformedShape& surface, const ConvexShape& piece, float margin, Scratch& scratch,
                     std::vector<ReducedManifold>& manifolds) {
  if (const std::optional<ReducedManifold> buried = manifold_if_buried(surface, piece))
    return manifolds.push_back(*buried);
  ManifoldMerger merger(scratch.clusters, piece.pose.position);
  if (surface.has_packets()) {
    collide_packets(surface, piece, margin, scratch, merger);
  } else {
    collide_voxel_facets(surface, piece, margin, scratch, merger);
  }
  merger.append_to(manifolds);
}

}  // namespace throng::detail::physics
