// A convex shape is tested against one facet at a time. On its own, every facet has edges to catch on, even in the
// middle of a flat floor: these are *ghost collisions* with internal edges. So a contact at an edge counts only if the
// edge is *active*, which means that no other facet at that point rises above the contact plane. The test needs no
// adjacency data, so it also works for edited voxels, T-junctions and unwelded meshes.
#include "physics/narrow_phase/surface_manifolds.hpp"

#include "core/internal/assert.hpp"
#include "physics/shapes/height_field_shape.hpp"
#include "physics/shapes/voxel_shape.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

/// The most manifolds between one convex piece and a surface. The deepest are kept.
constexpr std::size_t max_surface_manifolds = 12;

/// Bodies at rest penetrate by less than this, in metres.
constexpr float resting_penetration = 0.02F;

/// Whether a facet passes through `point`, and has a vertex above the plane there that has this normal.
bool rises_above(const Facet& facet, Vec3 point, Vec3 normal, float tolerance) {
  if (std::abs(facet.signed_distance(point)) > tolerance || !facet.contains_projection(point, tolerance)) return false;
  return std::ranges::any_of(facet.polygon(), [&](Vec3 vertex) {
    return dot(vertex - point, normal) > tolerance + 2e-3F * length(vertex - point);
  });
}

/// Whether the surface really ends, or bends away, at any point of a manifold with `facets[facet_index]`.
bool is_on_active_edge(const Manifold& manifold, std::span<const Facet> facets, std::size_t facet_index) {
  return std::ranges::any_of(manifold.points(), [&](const ContactPoint& contact) {
    const Vec3 point = contact.position - manifold.normal * contact.gap;
    const float tolerance = 2e-4F + 5e-7F * length(point);
    // Search outward from the facet's own index, because neighbours in space tend to be neighbours in the list.
    for (std::size_t distance = 1; distance <= std::max(facet_index, facets.size() - 1 - facet_index); ++distance) {
      if (distance <= facet_index && rises_above(facets[facet_index - distance], point, manifold.normal, tolerance))
        return false;
      if (facet_index + distance < facets.size() &&
          rises_above(facets[facet_index + distance], point, manifold.normal, tolerance))
        return false;
    }
    return true;
  });
}

float min_separation_of(std::span<const ContactPoint> points) {
  return std::ranges::min(points, {}, &ContactPoint::gap).gap;
}

/// Collides a piece with `front`, which is `facets[facet_index]` turned to face it. Returns whether there is a
/// manifold.
bool collide_facet(Manifold& manifold, const Facet& front, const ConvexProxy& piece, float margin,
                   std::span<const Facet> facets, std::size_t facet_index) {
  const Vec3 lowest = piece.vertices()[piece.support_vertex(-front.normal)];
  const float height = front.signed_distance(lowest) - piece.radius();
  if (height > margin) return false;

  // The commonest case needs neither GJK nor SAT: the piece rests on the facet's face.
  const ConvexProxy facet(front);
  if (height > -resting_penetration && front.contains_projection(lowest, 0) &&
      manifold.clip_to_face(facet, 0, piece, margin))
    return true;
  if (!manifold.collide(facet, piece, margin)) return false;
  if (manifold.normal == front.normal || is_on_active_edge(manifold, facets, facet_index)) return true;

  // The edge is internal, so use the face normal instead. If that gives a far deeper penetration, the piece is beside
  // the facet and not on it.
  const float deepest = 2 * std::min(manifold.separation, 0.0F) - resting_penetration;
  return manifold.clip_to_face(facet, 0, piece, margin) && min_separation_of(manifold.points()) >= deepest;
}

/// Merges the manifolds of coplanar facets, so that a flat floor gives one manifold however it is tessellated.
class ManifoldMerger {
 public:
  ManifoldMerger(std::vector<Scratch::Cluster>& storage, Vec3 centre) : storage_(storage), centre_(centre) {}

  void add(const Manifold& manifold) {
    THRONG_ASSERT(!manifold.points().empty());
    const ContactPoint& first = manifold.points().front();
    const float offset = dot(manifold.normal, first.position - centre_) - first.gap;
    const auto is_alike = [&](const Scratch::Cluster& other) {
      return dot(other.normal, manifold.normal) > 0.9999F && std::abs(other.offset - offset) < 0.01F;
    };
    const auto index = static_cast<std::size_t>(std::ranges::find_if(used(), is_alike) - used().begin());
    if (index == count_) {
      if (++count_ > storage_.size()) storage_.emplace_back();
      storage_[index].normal = manifold.normal;
      storage_[index].offset = offset;
      storage_[index].points.clear();
    }
    storage_[index].points.insert(storage_[index].points.end(), manifold.points().begin(), manifold.points().end());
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

}  // namespace

Facet facet_of(const TransformedShape& mesh, std::uint32_t triangle) {
  THRONG_ASSERT(mesh.kind == ShapeKind::mesh && triangle < mesh.geometry->triangles.size());
  std::array<Vec3, 3> polygon;
  std::ranges::transform(mesh.geometry->triangles[triangle], polygon.begin(),
                         [&](std::uint32_t vertex) { return mesh.geometry->vertices[vertex] * mesh.size; });
  return Facet::of(polygon);
}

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
  const Vec3 centre = piece.pose.position;
  const bool has_inside = surface.kind == ShapeKind::voxels;
  if (has_inside && is_inside_block(surface, centre)) {
    const Plane exit_plane = find_exit(surface, centre);
    return manifolds.push_back({exit_plane.normal, 1, {{{centre, -exit_plane.offset - piece.inner_radius()}}}});
  }
  if (const auto way_out = surface.height_field != nullptr ? find_ground_exit(surface, centre) : std::nullopt) {
    const float depth = way_out->distance + (way_out->is_into_hole ? 0 : piece.inner_radius());
    return manifolds.push_back({way_out->direction, 1, {{{centre, -depth}}}});
  }

  find_facets(surface, piece.bounds().expanded(margin), scratch);
  if (scratch.facets.empty()) return;
  const ConvexProxy convex(piece);
  ManifoldMerger merger(scratch.clusters, centre);
  Manifold manifold;
  for (std::size_t i = 0; i < scratch.facets.size(); ++i) {
    const Facet& facet = scratch.facets[i];
    const bool is_behind = facet.signed_distance(centre) < 0;
    if (is_behind && has_inside) continue;
    if (collide_facet(manifold, is_behind ? facet.flipped() : facet, convex, margin, scratch.facets, i))
      merger.add(manifold);
  }
  merger.append_to(manifolds);
}

}  // namespace throng::detail::physics
