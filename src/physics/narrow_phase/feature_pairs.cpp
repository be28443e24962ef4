// Each test gives a mask over a whole packet before anything is appended, so the order of the pairs is the same for
// every SIMD target.
#include "physics/narrow_phase/feature_pairs.hpp"

#include "core/internal/highway.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "physics/narrow_phase/feature_pairs.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "physics/shapes/triangle_lanes-inl.hpp"

#include <array>
#include <bit>

HWY_BEFORE_NAMESPACE();
namespace throng::detail::HWY_NAMESPACE {
namespace {

using physics::FeaturePair;
using physics::FeatureTolerance;
using physics::NearTriangles;
using physics::Polyhedron;

HWY_INLINE Flags is_between(Floats value, Floats low, Floats high) {
  return hn::And(hn::Ge(value, low), hn::Le(value, high));
}

/// Appends the pairs of one packet.
struct PairWriter {
  const TrianglePacket& packet;
  std::vector<FeaturePair>& pairs;

  void add(LaneMask mask, FeaturePair::Kind kind, std::size_t of_piece, std::size_t of_triangle) const {
    if (mask != 0)
      pairs.push_back(
          {&packet, mask, kind, static_cast<std::uint8_t>(of_piece), static_cast<std::uint8_t>(of_triangle)});
  }
};

/// Returns the lanes in which an edge is within reach, and the rest of the triangle is no closer, to within
/// `tolerance`.
HWY_INLINE LaneMask closest_edges_within(const TrianglePacket& packet, std::size_t edge, Vec3 point, float reach,
                                         float tolerance) {
  return lanes_where([&](std::size_t first) HWY_ATTR {
    const Triangles triangles{packet, first};
    const Vectors offset = triangles.offset_from_edge(edge, splat(point));
    const Floats squared = length_squared(offset);
    const Floats third_depth = dot(minus(splat(point), triangles.vertex((edge + 2) % 3)), offset);
    return hn::And(hn::Le(squared, splat(reach * reach)), hn::Le(squared - third_depth, splat(tolerance * reach)));
  });
}

/// A sphere touches a triangle's face if its centre is in the prism, and can otherwise touch only a convex edge.
HWY_INLINE void add_sphere_pairs(const NearTriangles& near, const Prisms& prisms, Vec3 centre, std::size_t index,
                                 float reach, float tolerance, const PairWriter& writer) {
  const TrianglePacket& packet = *near.packet;
  const LaneMask in_reach = near.lanes & planes_within(packet, centre, reach);
  if (in_reach == 0) return;

  // The prisms part a little over an edge that counts as flat, so they are widened to leave no gap.
  const LaneMask over_face = in_reach & prisms_around(prisms, centre, tolerance + 5e-4F * reach);
  writer.add(over_face, FeaturePair::Kind::vertex_face, index, 0);
  const LaneMask behind = lanes_behind(packet, centre);
  for (std::size_t edge = 0; edge < 3; ++edge) {
    if (const LaneMask convex = in_reach & ~over_face & near.convex(edge, behind); convex != 0)
      writer.add(convex & closest_edges_within(packet, edge, centre, reach, tolerance), FeaturePair::Kind::vertex_edge,
                 index, edge);
  }
}

HWY_INLINE LaneMask pierced_by_axis(const NearTriangles& near, const Prisms& prisms, Vec3 from, Vec3 to,
                                    float tolerance) {
  const LaneMask crossing = near.lanes & (lanes_behind(*near.packet, from) ^ lanes_behind(*near.packet, to));
  if (crossing == 0) return 0;
  return crossing & lanes_where([&](std::size_t first) HWY_ATTR {
           const Triangles triangles{*near.packet, first};
           const Floats start = hn::Abs(triangles.height_of(splat(from)));
           const Floats fraction = start / (start + hn::Abs(triangles.height_of(splat(to))) + splat(1e-30F));
           return prisms.contain(first, minus(splat(from), splat(from - to) * fraction), splat(tolerance));
         });
}

/// Returns the lanes in which the closest points of an edge's line and of the axis's lie within both, and in reach.
HWY_INLINE LaneMask edges_across_axis(const TrianglePacket& packet, std::size_t edge, Vec3 from, Vec3 axis,
                                      float reach) {
  return lanes_where([&](std::size_t first) HWY_ATTR {
    const Triangles triangles{packet, first};
    const Vectors offset = minus(triangles.vertex(edge), splat(from));
    const Vectors across = cross(splat(axis), triangles.edge(edge));
    const Vectors turned = cross(across, offset);
    const Floats squared = length_squared(across);
    const Floats distance = dot(offset, across);
    return hn::And(hn::And(is_between(dot(turned, triangles.edge(edge)), splat(0.0F), squared),
                           is_between(dot(turned, splat(axis)), splat(0.0F), squared)),
                   hn::Lt(distance * distance, squared * splat(reach * reach)));
  });
}

HWY_INLINE LaneMask vertices_beside_axis(const TrianglePacket& packet, std::size_t corner, Vec3 from, Vec3 axis,
                                         float reach) {
  return lanes_where([&](std::size_t first) HWY_ATTR {
    const Vectors offset = minus(Triangles{packet, first}.vertex(corner), splat(from));
    const Floats fraction = dot(offset, splat(axis / throng::length_squared(axis)));
    return hn::And(is_between(fraction, splat(0.0F), splat(1.0F)),
                   hn::Le(length_squared(minus(offset, splat(axis) * fraction)), splat(reach * reach)));
  });
}

/// Between its ends, a capsule can touch only convex edges and their vertices.
HWY_INLINE void add_axis_pairs(NearTriangles& near, Vec3 from, Vec3 axis, float reach, const PairWriter& writer) {
  const auto add = [&](LaneMask mask, FeaturePair::Kind kind, std::size_t index) {
    near.general |= mask & near.packet->edges.sharp;
    writer.add(mask & ~LaneMask{near.packet->edges.sharp}, kind, 0, index);
  };
  for (std::size_t index = 0; index < 3; ++index) {
    if (const LaneMask convex = near.convex(index); convex != 0)
      add(convex & edges_across_axis(*near.packet, index, from, axis, reach), FeaturePair::Kind::edge_edge, index);
    if (const LaneMask convex = near.beside_convex_edge(index); convex != 0)
      add(convex & vertices_beside_axis(*near.packet, index, from, axis, reach), FeaturePair::Kind::edge_vertex, index);
  }
}

void list_round_pairs(std::span<NearTriangles> all, std::span<const Vec3> core, float reach, FeatureTolerance tolerance,
                      std::vector<FeaturePair>& pairs) {
  const std::size_t first_pair = pairs.size();
  for (NearTriangles& near : all) {
    const Prisms prisms(*near.packet);
    const PairWriter writer{*near.packet, pairs};
    for (std::size_t index = 0; index < core.size(); ++index)
      add_sphere_pairs(near, prisms, core[index], index, reach, tolerance.distance, writer);
    if (core.size() == 1) continue;
    add_axis_pairs(near, core[0], core[1] - core[0], reach, writer);
    if (pierced_by_axis(near, prisms, core[0], core[1], tolerance.distance) == 0) continue;

    // The ends are on opposite sides of the surface, and would be pushed opposite ways.
    for (NearTriangles& each : all) each.general = each.lanes;
    return pairs.resize(first_pair);
  }
}

/// Finds the pairs between a polyhedron and the triangles of one packet at which the surface is smooth.
class PolyhedronSearch {
 public:
  HWY_INLINE PolyhedronSearch(const Polyhedron& polyhedron, float margin, FeatureTolerance tolerance)
      : polyhedron_(polyhedron), margin_(margin), tolerance_(tolerance) {}

  HWY_INLINE void run(NearTriangles& near, std::vector<FeaturePair>& pairs) {
    const TrianglePacket& packet = *near.packet;
    const PlaneTests planes = test_bounding_planes(packet);
    near.lanes &= planes.triangles;
    if (near.lanes == 0) return;
    near.lanes &= measure_heights(packet);
    near.general = near.lanes & packet.edges.sharp;
    NearTriangles smooth = near;
    smooth.lanes &= ~near.general;
    if (smooth.lanes == 0) return;

    const PairWriter writer{packet, pairs};
    add_vertex_pairs(smooth, writer);
    const std::array convex{smooth.convex(0), smooth.convex(1), smooth.convex(2)};
    if ((convex[0] | convex[1] | convex[2]) == 0) return;
    add_edge_pairs(convex, writer);
    for (std::size_t corner = 0; corner < 3; ++corner)
      writer.add(planes.vertices[corner] & smooth.beside_convex_edge(corner), FeaturePair::Kind::face_vertex, 0,
                 corner);
  }

 private:
  /// The triangles, and each of their vertices, that no bounding plane separates by more than the margin.
  struct PlaneTests {
    LaneMask triangles = 0;
    std::array<LaneMask, 3> vertices{};
  };

  HWY_INLINE PlaneTests test_bounding_planes(const TrianglePacket& packet) const {
    PlaneTests near;
    for (std::size_t first = 0; first < TrianglePacket::width; first += lanes) {
      std::array<Vectors, 3> points;
      for (std::size_t corner = 0; corner < 3; ++corner)
        points[corner] = minus(Triangles{packet, first}.vertex(corner), splat(polyhedron_.centre));
      const Vectors greatest_depth =
          Triangles{packet, first}.normal_toward(splat(polyhedron_.centre)) * splat(polyhedron_.outer_radius);
      Floats separation = splat(-physics::infinity);
      std::array<Floats, 3> highest{separation, separation, separation};
      for (const Plane& plane : polyhedron_.bounding_planes) {
        std::array<Floats, 3> heights;
        for (std::size_t corner = 0; corner < 3; ++corner) {
          heights[corner] = dot(points[corner], splat(plane.normal)) - splat(plane.offset);
          highest[corner] = hn::Max(highest[corner], heights[corner]);
        }
        // A triangle must be kept if a part of the polyhedron has sunk beneath it, so it counts down to that depth.
        const Floats sunk = hn::Max(dot(greatest_depth, splat(plane.normal)), splat(0.0F));
        separation = hn::Max(separation, hn::Min(hn::Min(heights[0], heights[1]), heights[2]) - sunk);
      }
      near.triangles |= mask_of(hn::Le(separation, splat(margin_))) << first;
      for (std::size_t corner = 0; corner < 3; ++corner)
        near.vertices[corner] |= mask_of(hn::Le(highest[corner], splat(margin_))) << first;
    }
    return near;
  }

  /// Measures each vertex above each triangle, on the centre's side. Returns the lanes where any is within the margin.
  HWY_INLINE LaneMask measure_heights(const TrianglePacket& packet) {
    std::array<Vectors, vectors_in_packet> normals;
    std::array<Floats, vectors_in_packet> centre_heights;
    for (std::size_t first = 0; first < TrianglePacket::width; first += lanes) {
      const Triangles triangles{packet, first};
      normals[first / lanes] = triangles.normal_toward(splat(polyhedron_.centre));
      centre_heights[first / lanes] = hn::Abs(triangles.height_of(splat(polyhedron_.centre)));
    }
    LaneMask any = 0;
    std::uint64_t low_vertices = 0;
    for (std::size_t vertex = 0; vertex < polyhedron_.vertices.size(); ++vertex) {
      const Vectors offset = minus(splat(polyhedron_.vertices[vertex]), splat(polyhedron_.centre));
      const LaneMask low = lanes_where([&](std::size_t first) HWY_ATTR {
        heights_[vertex][first / lanes] = centre_heights[first / lanes] + dot(normals[first / lanes], offset);
        return hn::Le(heights_[vertex][first / lanes], splat(margin_));
      });
      low_lanes_[vertex] = low;
      low_vertices |= std::uint64_t{low != 0 ? 1U : 0U} << vertex;
      any |= low;
    }
    low_vertices_ = low_vertices;
    return any;
  }

  /// A vertex touches the faces whose prisms it is in. The prisms part above a convex edge and below a concave one, so
  /// they are widened with the height.
  HWY_INLINE void add_vertex_pairs(const NearTriangles& smooth, const PairWriter& writer) const {
    const Prisms prisms(writer.packet);
    for (std::uint64_t bits = low_vertices_; bits != 0; bits &= bits - 1) {
      const auto vertex = static_cast<std::size_t>(std::countr_zero(bits));
      const auto is_inside = [&](std::size_t first) HWY_ATTR {
        const Floats widening = hn::Abs(heights_[vertex][first / lanes]) * splat(physics::max_smooth_bend / 2);
        return prisms.contain(first, splat(polyhedron_.vertices[vertex]), splat(tolerance_.distance) + widening);
      };
      writer.add(smooth.lanes & low_lanes_[vertex] & lanes_where(is_inside), FeaturePair::Kind::vertex_face, vertex, 0);
    }
  }

  /// An edge touches a convex edge only where it leaves a triangle on its way down, and is about level with it.
  HWY_INLINE void add_edge_pairs(const std::array<LaneMask, 3>& convex, const PairWriter& writer) const {
    struct Candidate {
      std::uint32_t edge;
      LaneMask mask;
    };
    // Few edges are candidates, and no branch could predict which, so these two loops filter them without any.
    std::array<Candidate, 3 * max_hull_corners> candidates;
    std::size_t low_count = 0;
    for (std::uint32_t index = 0; const physics::HullEdge edge : polyhedron_.edges) {
      const LaneMask low = (low_lanes_[edge.from] | low_lanes_[edge.to]) & (convex[0] | convex[1] | convex[2]);
      candidates[low_count] = {index++, low};
      low_count += low != 0 ? 1 : 0;
    }
    std::size_t count = 0;
    for (const Candidate candidate : std::span(candidates).first(low_count)) {
      const LaneMask descending = candidate.mask & lanes_descended(polyhedron_.edges[candidate.edge]);
      candidates[count] = {candidate.edge, descending};
      count += descending != 0 ? 1 : 0;
    }
    for (const Candidate candidate : std::span(candidates).first(count)) {
      const std::array exits = exits_of(polyhedron_.edges[candidate.edge], writer.packet);
      if ((candidate.mask & ((convex[0] & exits[0]) | (convex[1] & exits[1]) | (convex[2] & exits[2]))) == 0) continue;
      for (std::size_t side = 0; side < 3; ++side)
        writer.add(candidate.mask & convex[side] & exits[side], FeaturePair::Kind::edge_edge, candidate.edge, side);
    }
  }

  HWY_INLINE Floats rise_along(physics::HullEdge edge, std::size_t first) const {
    return heights_[edge.to][first / lanes] - heights_[edge.from][first / lanes];
  }

  HWY_INLINE LaneMask lanes_descended(physics::HullEdge edge) const {
    const float length = glm::distance(polyhedron_.vertices[edge.from], polyhedron_.vertices[edge.to]);
    return lanes_where([&](std::size_t first) HWY_ATTR {
      return is_between(rise_along(edge, first), splat(-physics::max_smooth_bend * length),
                        splat(tolerance_.angle * length));
    });
  }

  /// Returns, for each side of the prisms, the lanes in which an edge leaves through it within the margin.
  HWY_INLINE std::array<LaneMask, 3> exits_of(physics::HullEdge edge, const TrianglePacket& packet) const {
    const Vec3 from = polyhedron_.vertices[edge.from];
    const Vectors along = splat(polyhedron_.vertices[edge.to] - from);
    std::array<LaneMask, 3> exits{};
    for (std::size_t first = 0; first < TrianglePacket::width; first += lanes) {
      // These are the triangles' vertices in the plan view, as multiples of the edge's length there.
      const Triangles triangles{packet, first};
      const Vectors leftward = cross(triangles.normal(), along);
      const Vectors forward = cross(leftward, triangles.normal());
      std::array<Floats, 3> left;
      std::array<Floats, 3> ahead;
      for (std::size_t corner = 0; corner < 3; ++corner) {
        const Vectors offset = minus(triangles.vertex(corner), splat(from));
        left[corner] = dot(leftward, offset);
        ahead[corner] = dot(forward, offset);
      }
      // The vertices run counter-clockwise, so the way out is through the side that goes from right to left.
      const Floats squared_length = length_squared(leftward);
      for (std::size_t side = 0; side < 3; ++side) {
        const std::size_t next = side == 2 ? 0 : side + 1;
        const Flags crosses = hn::And(hn::Le(left[side], splat(0.0F)), hn::Gt(left[next], splat(0.0F)));
        const Floats fraction =
            (ahead[side] * left[next] - ahead[next] * left[side]) / ((left[next] - left[side]) * squared_length);
        const Floats height = heights_[edge.from][first / lanes] + rise_along(edge, first) * fraction;
        const Flags is_near = hn::And(is_between(fraction, splat(0.0F), splat(1.0F)), hn::Le(height, splat(margin_)));
        exits[side] |= mask_of(hn::And(crosses, is_near)) << first;
      }
    }
    return exits;
  }

  const Polyhedron& polyhedron_;
  float margin_;
  FeatureTolerance tolerance_;

  /// For each vertex of the polyhedron, its heights, and the lanes in which those are within the margin.
  std::array<std::array<Floats, vectors_in_packet>, max_hull_corners> heights_;
  std::array<LaneMask, max_hull_corners> low_lanes_;

  /// A bit for each vertex that has such a lane.
  std::uint64_t low_vertices_ = 0;
};

void list_polyhedron_pairs(std::span<NearTriangles> all, const Polyhedron& polyhedron, float margin,
                           FeatureTolerance tolerance, std::vector<FeaturePair>& pairs) {
  PolyhedronSearch search(polyhedron, margin, tolerance);
  for (NearTriangles& near : all) search.run(near, pairs);
}

}  // namespace
}  // namespace throng::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace throng::detail {

HWY_EXPORT(list_round_pairs);
HWY_EXPORT(list_polyhedron_pairs);

void physics::find_round_pairs(std::span<NearTriangles> near, std::span<const Vec3> core, float reach,
                               FeatureTolerance tolerance, std::vector<FeaturePair>& pairs) {
  HWY_DYNAMIC_DISPATCH(list_round_pairs)(near, core, reach, tolerance, pairs);
}

void physics::find_polyhedron_pairs(std::span<NearTriangles> near, const Polyhedron& polyhedron, float margin,
                                    FeatureTolerance tolerance, std::vector<FeaturePair>& pairs) {
  HWY_DYNAMIC_DISPATCH(list_polyhedron_pairs)(near, polyhedron, margin, tolerance, pairs);
}

}  // namespace throng::detail
#endif
