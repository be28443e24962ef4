// The closed forms for each kind of feature pair. A contact at an edge or a vertex of the surface counts only if it is
// a local minimum of the distance, which means that its normal lies in the normal cones of both features.
#include "physics/narrow_phase/feature_contacts.hpp"

#include "core/internal/assert.hpp"
#include "physics/narrow_phase/convex_proxy.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

namespace throng::detail::physics {
namespace {

/// Widens the normal cones, so that a body that rocks on a bump already has a contact where it is about to land. A
/// normal that is off by some angle deflects a body by that angle times its travel, so the faster, the narrower.
FeatureTolerance speculative_tolerance(Vec3 centre, float margin) {
  FeatureTolerance tolerance = rounding_tolerance_at(centre);
  tolerance.angle = std::clamp(6e-4F / std::max(margin, 1e-3F), tolerance.angle, 0.012F);
  return tolerance;
}

/// A segment, as its start and the vector to its end.
struct EdgeLine {
  Vec3 from;
  Vec3 along;

  static EdgeLine of(const TrianglePacket& packet, std::size_t edge, std::size_t lane) {
    return {packet.vertex(edge, lane), packet.vertex(edge == 2 ? 0 : edge + 1, lane) - packet.vertex(edge, lane)};
  }

  [[nodiscard]] Vec3 at(float fraction) const { return from + along * std::clamp(fraction, 0.0F, 1.0F); }
  [[nodiscard]] Vec3 closest_to(Vec3 point) const { return at(dot(point - from, along) / length_squared(along)); }

  /// Returns the fraction at which this line passes that of `other`. `normal` is at right angles to both.
  [[nodiscard]] float crossing_of(const EdgeLine& other, Vec3 normal) const {
    const Vec3 across = cross(other.along, normal);
    return dot(other.from - from, across) / dot(along, across);
  }

  /// Returns the unit vector at right angles to both on the side of `toward`, or nothing if they are parallel.
  [[nodiscard]] std::optional<Vec3> common_normal(const EdgeLine& other, Vec3 toward) const {
    const Vec3 axis = cross(along, other.along);
    const float squared = length_squared(axis);
    if (squared <= 1e-6F * length_squared(along) * length_squared(other.along)) return std::nullopt;
    return axis * ((dot(axis, toward) < 0 ? -1.0F : 1.0F) / std::sqrt(squared));
  }
};

/// Whether `offset` points above the plane with this normal, by more than the tolerance.
bool points_above(Vec3 offset, Vec3 normal, FeatureTolerance tolerance) {
  const float rise = dot(offset, normal) - tolerance.distance;
  return rise > 0 && square(rise) > square(tolerance.angle) * length_squared(offset);
}

Vec3 normal_toward(const TrianglePacket& packet, std::size_t lane, Vec3 point) {
  const Vec3 normal = packet.normal(lane);
  return dot(normal, point - packet.vertex(0, lane)) < 0 ? -normal : normal;
}

/// What the contacts of round shapes and of polyhedra have in common.
class FeatureContacts {
 public:
  FeatureContacts(Vec3 centre, float margin, FeatureLists& lists)
      : max_gap(margin), cone_tolerance(speculative_tolerance(centre, margin)), feature_lists(lists) {}

 protected:
  /// `position` is on the piece.
  void add(Vec3 normal, Vec3 position, float gap) {
    if (gap <= max_gap) feature_lists.contacts.push_back({normal, {position, gap}});
  }

  /// Whether no triangle rises above the plane through `point`. It tries the point's own triangle first.
  [[nodiscard]] bool is_active(const TrianglePacket& packet, std::size_t lane, Vec3 point, Vec3 normal,
                               FeatureTolerance tolerance) const {
    for (std::size_t corner = 0; corner < 3; ++corner) {
      if (points_above(packet.vertex(corner, lane) - point, normal, tolerance)) return false;
    }
    return is_active_at(feature_lists.near, point, normal, tolerance);
  }

  /// Does the same where `other` crosses a triangle's edge. The test keeps clear of the edge's ends, because the other
  /// triangles there say nothing about the edge.
  [[nodiscard]] bool is_active_crossing(const TrianglePacket& packet, std::size_t lane, const EdgeLine& edge,
                                        const EdgeLine& other, Vec3 normal) const {
    return is_active(packet, lane, edge.at(std::clamp(edge.crossing_of(other, normal), 0.02F, 0.98F)), normal,
                     cone_tolerance);
  }

  /// A vertex comes up once for each of its triangles. This returns true only the first time.
  bool visit_vertex(Vec3 vertex) {
    std::vector<Vec3>& visited = feature_lists.visited_vertices;
    if (std::ranges::find(visited.rbegin(), visited.rend(), vertex) != visited.rend()) return false;
    visited.push_back(vertex);
    return true;
  }

  float max_gap;
  FeatureTolerance cone_tolerance;
  FeatureLists& feature_lists;
};

/// A sphere, or a capsule as its two end spheres and the axis between them.
class RoundContacts : FeatureContacts {
 public:
  RoundContacts(const ConvexShape& piece, float margin, FeatureLists& lists)
      : FeatureContacts(piece.pose.position, margin, lists),
        radius_(piece.radius),
        end_count_(piece.kind == ShapeKind::capsule ? 2 : 1) {
    const Vec3 to_end = piece.pose.transform_direction(piece.half_extents);
    ends_ = {piece.pose.position - to_end, piece.pose.position + to_end};
  }

  void find() {
    find_round_pairs(feature_lists.near, std::span(ends_).first(end_count_), radius_ + max_gap, cone_tolerance,
                     feature_lists.pairs);
    for (const FeaturePair& pair : feature_lists.pairs) {
      for_each_lane(pair.lanes, [&](std::size_t lane) {
        switch (pair.kind) {
          case FeaturePair::Kind::vertex_face: return add_end_on_face(pair, lane);
          case FeaturePair::Kind::vertex_edge: return add_end_on_edge(pair, lane);
          case FeaturePair::Kind::edge_edge: return add_axis_on_edge(pair, lane);
          default: return add_axis_on_vertex(pair, lane);
        }
      });
    }
  }

 private:
  [[nodiscard]] EdgeLine axis() const { return {ends_[0], ends_[1] - ends_[0]}; }

  void add_around(Vec3 on_core, Vec3 normal, Vec3 on_surface) {
    add(normal, on_core - normal * radius_, dot(normal, on_core - on_surface) - radius_);
  }

  void add_end_on_face(const FeaturePair& pair, std::size_t lane) {
    const Vec3 end = ends_[pair.of_piece];
    add_around(end, normal_toward(*pair.packet, lane, end), pair.packet->vertex(0, lane));
  }

  void add_end_on_edge(const FeaturePair& pair, std::size_t lane) {
    const Vec3 end = ends_[pair.of_piece];
    const Vec3 point = EdgeLine::of(*pair.packet, pair.of_triangle, lane).closest_to(end);
    const Vec3 normal = normalize_or(end - point, pair.packet->normal(lane));
    if (!points_above(end - ends_[1U - pair.of_piece], normal, cone_tolerance) &&
        is_active(*pair.packet, lane, point, normal, rounding_tolerance_at(point)))
      add_around(end, normal, point);
  }

  void add_axis_on_edge(const FeaturePair& pair, std::size_t lane) {
    const EdgeLine edge = EdgeLine::of(*pair.packet, pair.of_triangle, lane);
    const std::optional<Vec3> normal = axis().common_normal(edge, ends_[0] - edge.from);
    if (normal && is_active_crossing(*pair.packet, lane, edge, axis(), *normal))
      add_around(axis().at(axis().crossing_of(edge, *normal)), *normal, edge.from);
  }

  void add_axis_on_vertex(const FeaturePair& pair, std::size_t lane) {
    const Vec3 vertex = pair.packet->vertex(pair.of_triangle, lane);
    if (!visit_vertex(vertex)) return;
    const Vec3 on_axis = axis().closest_to(vertex);
    const Vec3 normal = normalize_or(on_axis - vertex, pair.packet->normal(lane));
    if (is_active(*pair.packet, lane, vertex, normal, cone_tolerance)) add_around(on_axis, normal, vertex);
  }

  float radius_;
  std::size_t end_count_;
  std::array<Vec3, 2> ends_;
};

/// Replaces `planes` with those of the faces of a box or a hull with these axes, relative to its centroid.
void set_face_planes(const ConvexShape& piece, const Matrix3& axes, std::vector<Plane>& planes) {
  const Vec3 scale = piece.half_extents;
  if (piece.hull == nullptr) {
    planes = {{axes.x, scale.x},  {axes.y, scale.y},  {axes.z, scale.z},
              {-axes.x, scale.x}, {-axes.y, scale.y}, {-axes.z, scale.z}};
    return;
  }
  const bool is_uniform = min_component(scale) == max_component(scale);
  planes.resize(piece.hull->planes.size());
  std::ranges::transform(piece.hull->planes, planes.begin(), [&](const Plane& plane) {
    if (is_uniform) return Plane{axes * plane.normal, plane.offset * scale.x};
    const float stretch = 1 / length(plane.normal / scale);
    return Plane{axes * (plane.normal / scale * stretch), plane.offset * stretch};
  });
}

/// A box or a hull.
class PolyhedronContacts : FeatureContacts {
 public:
  PolyhedronContacts(const ConvexShape& piece, const ConvexProxy& convex, float margin, FeatureLists& lists)
      : FeatureContacts(piece.pose.position, margin, lists) {
    set_face_planes(piece, convex.frame().axes, lists.planes);
    shape_ = {piece.pose.position, piece.outer_radius(), convex.vertices(), convex.edges(), lists.planes};
    if (piece.hull == nullptr) return;

    // On a smooth surface, the faces that look down at it are enough to rule out most of its triangles.
    const NearTriangles& near = lists.near[lists.near.size() / 2];
    const Vec3 up = normal_toward(*near.packet, static_cast<std::size_t>(std::countr_zero(near.lanes)), shape_.centre);
    std::size_t count = 0;
    for (std::size_t face = 0; face < lists.planes.size(); ++face) {
      const bool looks_down = dot(lists.planes[face].normal, up) < -0.3F;
      std::swap(lists.planes[count], lists.planes[face]);
      count += looks_down ? 1 : 0;
    }
    shape_.bounding_planes = shape_.bounding_planes.first(count);
  }

  /// Returns false if some feature is deep, since the nearest features then no longer tell the way out.
  [[nodiscard]] bool find() {
    find_polyhedron_pairs(feature_lists.near, shape_, max_gap, cone_tolerance, feature_lists.pairs);
    for (const FeaturePair& pair : feature_lists.pairs) {
      for_each_lane(pair.lanes, [&](std::size_t lane) {
        switch (pair.kind) {
          case FeaturePair::Kind::vertex_face: return add_vertex_on_face(pair, lane);
          case FeaturePair::Kind::edge_edge: return add_edge_on_edge(pair, lane);
          default: return add_face_on_vertex(pair, lane);
        }
      });
    }
    return min_gap_ >= -resting_penetration;
  }

 private:
  void add_vertex_on_face(const FeaturePair& pair, std::size_t lane) {
    const Vec3 vertex = shape_.vertices[pair.of_piece];
    const Vec3 normal = normal_toward(*pair.packet, lane, shape_.centre);
    const float gap = dot(normal, vertex - pair.packet->vertex(0, lane));
    min_gap_ = std::min(min_gap_, gap);
    add(normal, vertex, gap);
  }

  void add_edge_on_edge(const FeaturePair& pair, std::size_t lane) {
    const HullEdge indices = shape_.edges[pair.of_piece];
    const Vec3 from = shape_.vertices[indices.from];
    const EdgeLine own{from, shape_.vertices[indices.to] - from};
    const EdgeLine edge = EdgeLine::of(*pair.packet, pair.of_triangle, lane);
    const std::optional<Vec3> normal = own.common_normal(edge, normal_toward(*pair.packet, lane, shape_.centre));
    if (!normal || points_above(from - shape_.vertices[indices.left], *normal, cone_tolerance) ||
        points_above(from - shape_.vertices[indices.right], *normal, cone_tolerance) ||
        !is_active_crossing(*pair.packet, lane, edge, own, *normal))
      return;
    const float gap = dot(*normal, from - edge.from);
    min_gap_ = std::min(min_gap_, gap);
    add(*normal, own.at(own.crossing_of(edge, *normal)), gap);
  }

  void add_face_on_vertex(const FeaturePair& pair, std::size_t lane) {
    const Vec3 vertex = pair.packet->vertex(pair.of_triangle, lane);
    if (!visit_vertex(vertex)) return;
    const auto height_above = [&](std::size_t face) {
      return feature_lists.planes[face].signed_distance(vertex - shape_.centre);
    };
    const std::size_t face = argmax(feature_lists.planes.size(), height_above);
    const Vec3 normal = -feature_lists.planes[face].normal;
    const float gap = height_above(face);
    min_gap_ = std::min(min_gap_, gap);
    if (gap <= max_gap && is_active(*pair.packet, lane, vertex, normal, cone_tolerance))
      add(normal, vertex + normal * gap, gap);
  }

  Polyhedron shape_;
  float min_gap_ = infinity;
};

}  // namespace

void find_feature_contacts(const ConvexShape& piece, float margin, FeatureLists& lists) {
  lists.contacts.clear();
  lists.pairs.clear();
  lists.visited_vertices.clear();
  if (piece.is_round()) return RoundContacts(piece, margin, lists).find();
  if (piece.kind == ShapeKind::box || piece.kind == ShapeKind::hull) {
    const ConvexProxy convex(piece);
    if (PolyhedronContacts(piece, convex, margin, lists).find()) return;
    lists.contacts.clear();
  }
  for (NearTriangles& near : lists.near) near.general = near.lanes;
}

}  // namespace throng::detail::physics
