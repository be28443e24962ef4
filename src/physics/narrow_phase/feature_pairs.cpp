// Each test gives a mask over a whole packet before anything is appended, so the order of the pairs is the same for
// every SIMD target.
#include "physics/narrow_phase/feature_pairs.hpp"

#include "core/internal/highway.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "physics/narrow_phase/feature_pairs.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "core/internal/lanes-inl.hpp"

#include <array>

HWY_BEFORE_NAMESPACE();
namespace throng::detail::HWY_NAMESPACE {
namespace {

using physics::EnclosingBox;
using physics::FeaturePair;
using physics::FeatureTolerance;
using physics::LaneMask;
using physics::NearTriangles;
using physics::Polyhedron;
using physics::TrianglePacket;

HWY_INLINE Vectors scaled_by(const Vectors& v, Floats factor) { return {v.x * factor, v.y * factor, v.z * factor}; }

HWY_INLINE Vectors cross_product(const Vectors& a, const Vectors& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

HWY_INLINE Flags is_between(Floats value, Floats low, Floats high) {
  return hn::And(hn::Ge(value, low), hn::Le(value, high));
}

/// Runs `test(first)` for each vector's worth of a packet's lanes, and returns the lanes in which it holds.
template <class Test>
HWY_INLINE LaneMask lanes_where(const Test& test) {
  std::uint64_t bits = 0;
  for (std::size_t first = 0; first < TrianglePacket::width; first += lanes)
    bits |= bits_of(hn::RebindMask(ints, test(first))) << first;
  return static_cast<LaneMask>(bits);
}

/// As many triangles of a packet as a vector has lanes.
struct Triangles {
  const TrianglePacket& packet;
  std::size_t first;

  HWY_INLINE Vectors points(const TrianglePacket::Points& all) const {
    return {load(&all[0][first]), load(&all[1][first]), load(&all[2][first])};
  }
  HWY_INLINE Vectors vertex(std::size_t corner) const { return points(packet.vertices[corner]); }
  HWY_INLINE Vectors normal() const { return points(packet.normals); }
  HWY_INLINE Vectors edge(std::size_t index) const { return minus(vertex(index == 2 ? 0 : index + 1), vertex(index)); }
  HWY_INLINE Floats height_of(const Vectors& point) const { return dot(normal(), minus(point, vertex(0))); }

  HWY_INLINE Flags bounds_overlap(const Box& box) const {
    const auto on_axis = [&](std::size_t axis, float low, float high) HWY_ATTR {
      const Floats a = load(&packet.vertices[0][axis][first]);
      const Floats b = load(&packet.vertices[1][axis][first]);
      const Floats c = load(&packet.vertices[2][axis][first]);
      return hn::And(hn::Le(hn::Min(hn::Min(a, b), c), splat(high)), hn::Ge(hn::Max(hn::Max(a, b), c), splat(low)));
    };
    return hn::And(hn::And(on_axis(0, box.min.x, box.max.x), on_axis(1, box.min.y, box.max.y)),
                   on_axis(2, box.min.z, box.max.z));
  }

  HWY_INLINE Floats squared_distance_to_edge(std::size_t index, const Vectors& point) const {
    const Vectors offset = minus(point, vertex(index));
    const Vectors along = edge(index);
    const Floats squared_length = hn::Max(length_squared(along), splat(1e-30F));
    const Floats fraction = hn::Min(hn::Max(dot(offset, along) / squared_length, splat(0.0F)), splat(1.0F));
    return length_squared(minus(offset, scaled_by(along, fraction)));
  }
};

/// The prisms that a packet's triangles sweep along their normals.
class Prisms {
 public:
  HWY_INLINE explicit Prisms(const TrianglePacket& packet) : packet_(packet) {
    for (std::size_t first = 0; first < TrianglePacket::width; first += lanes) {
      const Triangles triangles{packet, first};
      for (std::size_t edge = 0; edge < 3; ++edge) {
        const Vectors outward = cross_product(triangles.edge(edge), triangles.normal());
        sides_[first / lanes][edge] =
            scaled_by(outward, splat(1.0F) / hn::Sqrt(length_squared(outward) + splat(1e-30F)));
      }
    }
  }

  /// Returns the distance by which a point lies outside the side through an edge.
  HWY_INLINE Floats outside(std::size_t first, std::size_t edge, const Vectors& point) const {
    return dot(sides_[first / lanes][edge], minus(point, Triangles{packet_, first}.vertex(edge)));
  }

  HWY_INLINE Flags contain(std::size_t first, const Vectors& point, Floats tolerance) const {
    return hn::Le(hn::Max(hn::Max(outside(first, 0, point), outside(first, 1, point)), outside(first, 2, point)),
                  tolerance);
  }

 private:
  const TrianglePacket& packet_;
  std::array<std::array<Vectors, 3>, TrianglePacket::width / lanes> sides_;
};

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

HWY_INLINE LaneMask lanes_behind(const TrianglePacket& packet, Vec3 point) {
  return lanes_where([&](std::size_t first)
                         HWY_ATTR { return hn::Lt(Triangles{packet, first}.height_of(splat(point)), splat(0.0F)); });
}

LaneMask lanes_near_box(const TrianglePacket& packet, const EnclosingBox& box) {
  return packet.used & lanes_where([&](std::size_t first) HWY_ATTR {
           const Triangles triangles{packet, first};
           const Vectors normal = triangles.normal();
           const Floats extent = hn::Abs(dot(normal, splat(box.half_axes.x))) +
                                 hn::Abs(dot(normal, splat(box.half_axes.y))) +
                                 hn::Abs(dot(normal, splat(box.half_axes.z))) + splat(box.radius);
           return hn::And(triangles.bounds_overlap(box.bounds),
                          hn::Le(hn::Abs(triangles.height_of(splat(box.centre))), extent));
         });
}

void list_near_triangles(std::span<const TrianglePacket* const> packets, const EnclosingBox& box,
                         std::vector<NearTriangles>& near) {
  near.clear();
  for (const TrianglePacket* packet : packets) {
    if (const LaneMask mask = lanes_near_box(*packet, box); mask != 0)
      near.push_back({packet, mask, lanes_behind(*packet, box.centre)});
  }
}

HWY_INLINE LaneMask planes_within(const TrianglePacket& packet, Vec3 point, float reach) {
  return lanes_where([&](std::size_t first) HWY_ATTR {
    return hn::Le(hn::Abs(Triangles{packet, first}.height_of(splat(point))), splat(reach));
  });
}

HWY_INLINE LaneMask edges_within(const TrianglePacket& packet, std::size_t edge, Vec3 point, float reach) {
  return lanes_where([&](std::size_t first) HWY_ATTR {
    return hn::Le(Triangles{packet, first}.squared_distance_to_edge(edge, splat(point)), splat(reach * reach));
  });
}

HWY_INLINE LaneMask prisms_around(const Prisms& prisms, Vec3 point, float tolerance) {
  return lanes_where([&](std::size_t first) HWY_ATTR { return prisms.contain(first, splat(point), splat(tolerance)); });
}

bool has_triangle_within(const TrianglePacket& packet, Vec3 centre, float radius) {
  const LaneMask near = packet.used & planes_within(packet, centre, radius);
  if (near == 0) return false;
  for (std::size_t edge = 0; edge < 3; ++edge) {
    if ((near & edges_within(packet, edge, centre, radius)) != 0) return true;
  }
  return (near & prisms_around(Prisms(packet), centre, 0)) != 0;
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
      writer.add(convex & edges_within(packet, edge, centre, reach), FeaturePair::Kind::vertex_edge, index, edge);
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
           return prisms.contain(first, minus(splat(from), scaled_by(splat(from - to), fraction)), splat(tolerance));
         });
}

/// Returns the lanes in which the closest points of an edge's line and of the axis's lie within both, and in reach.
HWY_INLINE LaneMask edges_across_axis(const TrianglePacket& packet, std::size_t edge, Vec3 from, Vec3 axis,
                                      float reach) {
  return lanes_where([&](std::size_t first) HWY_ATTR {
    const Triangles triangles{packet, first};
    const Vectors offset = minus(triangles.vertex(edge), splat(from));
    const Vectors across = cross_product(splat(axis), triangles.edge(edge));
    const Vectors turned = cross_product(across, offset);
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
                   hn::Le(length_squared(minus(offset, scaled_by(splat(axis), fraction))), splat(reach * reach)));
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
    near.lanes &= measure_heights(*near.packet);
    near.general = near.lanes & near.packet->edges.sharp;
    NearTriangles smooth = near;
    smooth.lanes &= ~near.general;
    if (smooth.lanes == 0) return;

    const Prisms prisms(*near.packet);
    const PairWriter writer{*near.packet, pairs};
    for (std::size_t vertex = 0; vertex < polyhedron_.vertices.size(); ++vertex) {
      if (const LaneMask low = smooth.lanes & low_lanes_[vertex]; low != 0)
        writer.add(low & faces_under(prisms, vertex), FeaturePair::Kind::vertex_face, vertex, 0);
    }
    const std::array convex{smooth.convex(0), smooth.convex(1), smooth.convex(2)};
    if ((convex[0] | convex[1] | convex[2]) == 0) return;
    add_edge_pairs(convex, prisms, writer);
    for (std::size_t corner = 0; corner < 3; ++corner) {
      writer.add(vertices_near_faces(*near.packet, corner, smooth.beside_convex_edge(corner)),
                 FeaturePair::Kind::face_vertex, 0, corner);
    }
  }

 private:
  /// Measures each vertex above each triangle, on the centre's side. Returns the lanes where any is within the margin.
  HWY_INLINE LaneMask measure_heights(const TrianglePacket& packet) {
    std::array<Vectors, TrianglePacket::width / lanes> normals;
    for (std::size_t first = 0; first < TrianglePacket::width; first += lanes) {
      const Triangles triangles{packet, first};
      const Flags is_behind = hn::Lt(triangles.height_of(splat(polyhedron_.centre)), splat(0.0F));
      normals[first / lanes] = scaled_by(triangles.normal(), hn::IfThenElse(is_behind, splat(-1.0F), splat(1.0F)));
    }
    LaneMask any = 0;
    for (std::size_t vertex = 0; vertex < polyhedron_.vertices.size(); ++vertex) {
      const LaneMask low = lanes_where([&](std::size_t first) HWY_ATTR {
        const Vectors offset = minus(splat(polyhedron_.vertices[vertex]), Triangles{packet, first}.vertex(0));
        heights_[vertex][first / lanes] = dot(normals[first / lanes], offset);
        return hn::Le(heights_[vertex][first / lanes], splat(margin_));
      });
      low_lanes_[vertex] = low;
      any |= low;
    }
    return any;
  }

  /// The prisms part above a convex edge and below a concave one, so they are widened with the height.
  HWY_INLINE LaneMask faces_under(const Prisms& prisms, std::size_t vertex) const {
    return lanes_where([&](std::size_t first) HWY_ATTR {
      const Floats widening = hn::Abs(heights_[vertex][first / lanes]) * splat(physics::max_smooth_bend / 2);
      return prisms.contain(first, splat(polyhedron_.vertices[vertex]), splat(tolerance_.distance) + widening);
    });
  }

  /// Only an edge that is about level with a smooth surface can touch it between its ends.
  HWY_INLINE void add_edge_pairs(const std::array<LaneMask, 3>& convex, const Prisms& prisms,
                                 const PairWriter& writer) const {
    for (std::size_t index = 0; index < polyhedron_.edges.size(); ++index) {
      const physics::HullEdge edge = polyhedron_.edges[index];
      const LaneMask low = (low_lanes_[edge.from] | low_lanes_[edge.to]) & (convex[0] | convex[1] | convex[2]);
      if (low == 0) continue;
      const float length = glm::distance(polyhedron_.vertices[edge.from], polyhedron_.vertices[edge.to]);
      const LaneMask level = low & lanes_where([&](std::size_t first) HWY_ATTR {
                               const Floats rise =
                                   heights_[edge.to][first / lanes] - heights_[edge.from][first / lanes];
                               return hn::Le(hn::Abs(rise), splat(physics::max_smooth_bend * length));
                             });
      for (std::size_t side = 0; level != 0 && side < 3; ++side) {
        if ((level & convex[side]) == 0) continue;
        writer.add(level & convex[side] & sides_crossed(writer.packet, prisms, side, edge, length),
                   FeaturePair::Kind::edge_edge, index, side);
      }
    }
  }

  /// Returns the lanes in which an edge leaves the prism through one side, within the margin, and on its way down.
  HWY_INLINE LaneMask sides_crossed(const TrianglePacket& packet, const Prisms& prisms, std::size_t side,
                                    physics::HullEdge edge, float length) const {
    const Vec3 from = polyhedron_.vertices[edge.from];
    const Vec3 to = polyhedron_.vertices[edge.to];
    return lanes_where([&](std::size_t first) HWY_ATTR {
      const Triangles triangles{packet, first};
      const Floats start = prisms.outside(first, side, splat(from));
      const Floats end = prisms.outside(first, side, splat(to));
      const Floats fraction = start / (start - end);
      const Floats rise = heights_[edge.to][first / lanes] - heights_[edge.from][first / lanes];
      const Floats outward_rise = hn::IfThenElse(hn::Lt(start, end), rise, hn::Neg(rise));
      const Vectors offset = minus(minus(splat(from), triangles.vertex(side)), scaled_by(splat(from - to), fraction));
      const Vectors along = triangles.edge(side);
      return hn::And(hn::And(is_between(fraction, splat(0.0F), splat(1.0F)),
                             is_between(dot(offset, along), splat(0.0F), length_squared(along))),
                     hn::And(hn::Le(heights_[edge.from][first / lanes] + rise * fraction, splat(margin_)),
                             hn::Le(outward_rise, splat(tolerance_.angle * length))));
    });
  }

  /// Returns those of `mask` in which a triangle's vertex is within the margin of all the polyhedron's planes.
  HWY_INLINE LaneMask vertices_near_faces(const TrianglePacket& packet, std::size_t corner, LaneMask mask) const {
    if (mask == 0) return 0;
    return mask & lanes_where([&](std::size_t first) HWY_ATTR {
             const Vectors point = minus(Triangles{packet, first}.vertex(corner), splat(polyhedron_.centre));
             Floats highest = splat(-physics::infinity);
             for (const Plane& plane : polyhedron_.planes)
               highest = hn::Max(highest, dot(point, splat(plane.normal)) - splat(plane.offset));
             return hn::Le(highest, splat(margin_));
           });
  }

  const Polyhedron& polyhedron_;
  float margin_;
  FeatureTolerance tolerance_;

  /// For each vertex of the polyhedron, its heights, and the lanes in which those are within the margin.
  std::array<std::array<Floats, TrianglePacket::width / lanes>, max_hull_corners> heights_;
  std::array<LaneMask, max_hull_corners> low_lanes_;
};

void list_polyhedron_pairs(std::span<NearTriangles> all, const Polyhedron& polyhedron, float margin,
                           FeatureTolerance tolerance, std::vector<FeaturePair>& pairs) {
  PolyhedronSearch search(polyhedron, margin, tolerance);
  for (NearTriangles& near : all) search.run(near, pairs);
}

bool has_rising_triangle(std::span<const NearTriangles> all, Vec3 point, Vec3 normal, FeatureTolerance tolerance) {
  const Box around = Box::around(point, Vec3(tolerance.distance));
  for (const NearTriangles& near : all) {
    const TrianglePacket& packet = *near.packet;
    const auto is_around = [&](std::size_t first) HWY_ATTR { return Triangles{packet, first}.bounds_overlap(around); };
    const LaneMask close = near.lanes & lanes_where(is_around);
    if (close == 0) continue;
    const auto rises_from_point = [&](std::size_t first) HWY_ATTR {
      const Triangles triangles{packet, first};
      Flags contains = hn::Le(hn::Abs(triangles.height_of(splat(point))), splat(tolerance.distance));
      Floats rise = splat(0.0F);
      for (std::size_t corner = 0; corner < 3; ++corner) {
        const Vectors offset = minus(triangles.vertex(corner), splat(point));
        const Vectors edge = triangles.edge(corner);
        const Floats outside = dot(cross_product(triangles.normal(), edge), offset);
        const Floats allowed = splat(physics::square(tolerance.distance)) * length_squared(edge);
        contains = hn::And(contains, hn::Le(outside * hn::Abs(outside), allowed));
        rise = hn::Max(rise, dot(offset, splat(normal)) - splat(tolerance.angle) * hn::Sqrt(length_squared(offset)));
      }
      return hn::And(contains, hn::Gt(rise, splat(tolerance.distance)));
    };
    if ((close & lanes_where(rises_from_point)) != 0) return true;
  }
  return false;
}

}  // namespace
}  // namespace throng::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace throng::detail {

HWY_EXPORT(lanes_near_box);
HWY_EXPORT(list_near_triangles);
HWY_EXPORT(has_triangle_within);
HWY_EXPORT(list_round_pairs);
HWY_EXPORT(list_polyhedron_pairs);
HWY_EXPORT(has_rising_triangle);

void physics::find_near_triangles(std::span<const TrianglePacket* const> packets, const EnclosingBox& box,
                                  std::vector<NearTriangles>& near) {
  HWY_DYNAMIC_DISPATCH(list_near_triangles)(packets, box, near);
}

physics::LaneMask physics::near_lanes(const TrianglePacket& packet, const EnclosingBox& box) {
  return HWY_DYNAMIC_DISPATCH(lanes_near_box)(packet, box);
}

bool physics::overlaps_sphere(const TrianglePacket& packet, Vec3 centre, float radius) {
  return HWY_DYNAMIC_DISPATCH(has_triangle_within)(packet, centre, radius);
}

void physics::find_round_pairs(std::span<NearTriangles> near, std::span<const Vec3> core, float reach,
                               FeatureTolerance tolerance, std::vector<FeaturePair>& pairs) {
  HWY_DYNAMIC_DISPATCH(list_round_pairs)(near, core, reach, tolerance, pairs);
}

void physics::find_polyhedron_pairs(std::span<NearTriangles> near, const Polyhedron& polyhedron, float margin,
                                    FeatureTolerance tolerance, std::vector<FeaturePair>& pairs) {
  HWY_DYNAMIC_DISPATCH(list_polyhedron_pairs)(near, polyhedron, margin, tolerance, pairs);
}

bool physics::is_active_at(std::span<const NearTriangles> near, Vec3 point, Vec3 normal, FeatureTolerance tolerance) {
  return !HWY_DYNAMIC_DISPATCH(has_rising_triangle)(near, point, normal, tolerance);
}

}  // namespace throng::detail
#endif
