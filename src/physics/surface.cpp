// A piece is tested against one facet at a time. Taken alone, every facet has edges to catch on, also in the middle of
// a flat floor. So a touch at an edge counts only if no facet that meets it there rises above the plane of the touch.
// That needs no table of neighbours, and so holds for edited voxels, T-junctions and unwelded meshes alike.
#include "physics/surface.hpp"

#include "physics/voxel_surface.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

/// For one piece. The deepest are kept.
constexpr std::size_t most_surface_patches = 12;

/// Overlaps of bodies at rest are less than this, in metres.
constexpr float shallow = 0.02F;

bool rises_above(const Facet& facet, Vec3 point, Vec3 normal, float tolerance) {
  if (std::abs(facet.height_of(point)) > tolerance || !facet.covers(point, tolerance)) return false;
  return std::ranges::any_of(facet.rim(), [&](Vec3 corner) {
    return dot(corner - point, normal) > tolerance + 2e-3F * length(corner - point);
  });
}

/// Whether the surface really ends, or bends away, at any point of a touch with `facets[own]`.
bool is_on_outer_edge(const Touch& touch, std::span<const Facet> facets, std::size_t own) {
  return std::ranges::any_of(touch.points(), [&](const ContactPoint& contact) {
    const Vec3 point = contact.position - touch.normal * contact.gap;
    const float tolerance = 2e-4F + 5e-7F * length(point);
    // Neighbours in space tend to be neighbours in the list.
    for (std::size_t away = 1; away <= std::max(own, facets.size() - 1 - own); ++away) {
      if (away <= own && rises_above(facets[own - away], point, touch.normal, tolerance)) return false;
      if (own + away < facets.size() && rises_above(facets[own + away], point, touch.normal, tolerance)) return false;
    }
    return true;
  });
}

float deepest_of(std::span<const ContactPoint> points) { return std::ranges::min(points, {}, &ContactPoint::gap).gap; }

bool find_on_facet(Touch& touch, const Facet& facing, const Solid& piece, float margin, std::span<const Facet> facets,
                   std::size_t own) {
  const Vec3 lowest = piece.corners()[piece.corner_toward(-facing.normal)];
  const float height = facing.height_of(lowest) - piece.radius();
  if (height > margin) return false;

  // The commonest case needs no search: the piece stands on the facet.
  const Solid facet(facing);
  if (height > -shallow && facing.covers(lowest, 0) && touch.find_over_face(facet, 0, piece, margin)) return true;
  if (!touch.find(facet, piece, margin)) return false;
  if (touch.normal == facing.normal || is_on_outer_edge(touch, facets, own)) return true;

  // The face still bears what lies over it, unless that is far deeper than the overlap: the piece is then beside it.
  const float deepest = 2 * std::min(touch.gap, 0.0F) - shallow;
  return touch.find_over_face(facet, 0, piece, margin) && deepest_of(touch.points()) >= deepest;
}

/// Joins the touches that lie in one plane.
class Clusters {
 public:
  Clusters(std::vector<Spare::Cluster>& room, Vec3 centre) : room_(room), centre_(centre) {}

  void add(const Touch& touch) {
    const ContactPoint& first = touch.points().front();
    const float offset = dot(touch.normal, first.position - centre_) - first.gap;
    const auto is_alike = [&](const Spare::Cluster& other) {
      return dot(other.normal, touch.normal) > 0.9999F && std::abs(other.offset - offset) < 0.01F;
    };
    const auto place = static_cast<std::size_t>(std::ranges::find_if(used(), is_alike) - used().begin());
    if (place == count_) {
      if (++count_ > room_.size()) room_.emplace_back();
      room_[place].normal = touch.normal;
      room_[place].offset = offset;
      room_[place].points.clear();
    }
    room_[place].points.insert(room_[place].points.end(), touch.points().begin(), touch.points().end());
  }

  void add_patches(std::vector<Patch>& patches) const {
    const std::size_t first = patches.size();
    for (const Spare::Cluster& cluster : used()) {
      const Patch patch = Patch::of(cluster.normal, cluster.points);
      if (patches.size() - first < most_surface_patches) {
        patches.push_back(patch);
        continue;
      }
      const auto gap_of = [](const Patch& each) { return each.points[0].gap; };
      Patch& shallowest = *std::ranges::max_element(std::span(patches).subspan(first), {}, gap_of);
      if (gap_of(patch) < gap_of(shallowest)) shallowest = patch;
    }
  }

 private:
  [[nodiscard]] std::span<const Spare::Cluster> used() const { return {room_.data(), count_}; }

  std::vector<Spare::Cluster>& room_;
  Vec3 centre_;
  std::size_t count_ = 0;
};

}  // namespace

Facet facet_of(const Form& mesh, std::uint32_t triangle) {
  std::array<Vec3, 3> rim;
  std::ranges::transform(mesh.geometry->triangles[triangle], rim.begin(),
                         [&](std::uint32_t corner) { return mesh.geometry->vertices[corner] * mesh.size; });
  return Facet::of(rim);
}

void find_facets(const Form& surface, const Box& box, Spare& spare) {
  spare.facets.clear();
  if (surface.kind == ShapeKind::voxels) return add_voxel_facets(surface, box, spare.facets);
  const std::size_t first = spare.indices.size();
  surface.geometry->tree.overlapping(surface.unscaled(box), spare.indices);
  const std::span found = std::span(spare.indices).subspan(first);
  std::ranges::sort(found);
  for (const std::uint32_t triangle : found) spare.facets.push_back(facet_of(surface, triangle));
  spare.indices.resize(first);
}

void add_surface_patches(const Form& surface, const Convex& piece, float margin, Spare& spare,
                         std::vector<Patch>& patches) {
  const Vec3 centre = piece.pose.position;
  const bool has_inside = surface.kind == ShapeKind::voxels;
  if (has_inside && is_buried(surface, centre)) {
    const Plane exit = way_out(surface, centre);
    return patches.push_back({exit.normal, 1, {{{centre, -exit.offset - piece.inner_radius()}}}});
  }

  find_facets(surface, piece.bounds().expanded(margin), spare);
  if (spare.facets.empty()) return;
  const Solid solid(piece);
  Clusters clusters(spare.clusters, centre);
  Touch touch;
  for (std::size_t i = 0; i < spare.facets.size(); ++i) {
    const Facet& facet = spare.facets[i];
    const bool is_behind = facet.height_of(centre) < 0;
    if (is_behind && has_inside) continue;
    if (find_on_facet(touch, is_behind ? facet.flipped() : facet, solid, margin, spare.facets, i)) clusters.add(touch);
  }
  clusters.add_patches(patches);
}

}  // namespace throng::detail::physics
