// The overlap of two convex polygons is bounded by the parts of the incident edges that lie over the reference polygon,
// and by the reference vertices that lie under the incident one. Unlike Sutherland-Hodgman clipping, neither step has a
// branch that depends on the data: each edge is cut to an interval, as in Liang-Barsky clipping, four at a time.
#include "physics/narrow_phase/clipping.hpp"

#include "core/internal/assert.hpp"

#include <cstring>
#include <numbers>

namespace throng::detail::physics {
namespace {

/// The reference feature is enlarged by this, in metres, so that rounding cannot lose a vertex that both share.
constexpr float clip_tolerance = 5e-5F;

/// Returns the bits of the lanes that are in use in a block of a feature's edges.
unsigned used_lanes(const SupportFeature& feature, std::size_t block) {
  return (1U << std::min<std::size_t>(feature.edge_count() - 4 * block, 4)) - 1;
}

/// The part of each of four edges that is left, as fractions of its length. It is empty if `first > last`.
struct EdgeIntervals {
  Float4 first = splat4(0);
  Float4 last = splat4(1);

  /// Cuts off what lies above a plane, given the heights of the edges' ends.
  void clip(Float4 from_heights, Float4 to_heights) {
    const Float4 crossing = from_heights / (from_heights - to_heights);
    first = max4(first, from_heights > 0 ? crossing : splat4(0));
    last = min4(last, to_heights > 0 ? crossing : splat4(1));
  }
};

/// Measures points of the incident core against the reference plane, and keeps those within the margin.
class PointCollector {
 public:
  PointCollector(Vec3 on_plane, Vec3 normal, const IncidentFeature& incident, ContactPoints& points)
      : on_plane_(Vec3x4::splat(on_plane)), normal_(Vec3x4::splat(normal)), incident_(incident), points_(points) {}

  [[nodiscard]] std::size_t count() const { return count_; }

  /// Adds the ends of what `clip(edges)` leaves of the incident edges. Returns whether it cut anything off.
  template <class Clip>
  bool add_clipped_edges(const Clip& clip) {
    const SupportFeature& feature = incident_.feature;
    bool is_cut = false;
    for (std::size_t block = 0; const SupportFeature::Edges& edges : feature.blocks()) {
      const auto [first, last] = clip(edges);
      const Vec3x4 along = edges.to - edges.from;
      const unsigned lanes = used_lanes(feature, block++) & lane_bits(first <= last);
      add(edges.from + along * first, lanes);

      // The end of a polygon's edge is the start of the next, unless it is cut short.
      const Int4 has_own_end = feature.is_polygon() ? last < 1 : dot(along, along) > 0;
      if (const unsigned ends = lanes & lane_bits(has_own_end); ends != 0) add(edges.from + along * last, ends);
      is_cut = is_cut || lane_bits(last - first < 1) != 0;
    }
    return is_cut;
  }

  /// Adds the points of the incident polygon that lie over the vertices of `reference`.
  void add_covered_vertices(const SupportFeature& reference) {
    const SupportFeature& polygon = incident_.feature;
    const float facing = dot(polygon.normal(), reference.normal());
    if (!polygon.is_polygon() || std::abs(facing) < 1e-3F) return;
    const Vec3x4 up = facing > 0 ? normal_ : normal_ * splat4(-1);
    for (std::size_t block = 0; const SupportFeature::Edges& corners : reference.blocks()) {
      Float4 outside = splat4(-infinity);
      for (const SupportFeature::Edges& edges : polygon.blocks()) {
        const Vec3x4 outward = cross(edges.to - edges.from, up);
        unroll_lanes([&]<int Lane>() {
          outside = max4(outside, dot(corners.from - edges.from.broadcast<Lane>(), outward.broadcast<Lane>()));
        });
      }
      const unsigned lanes = used_lanes(reference, block++) & lane_bits(outside < 0);
      const Float4 heights =
          dot(Vec3x4::splat(polygon.first_vertex()) - corners.from, Vec3x4::splat(polygon.normal())) / facing;
      add(corners.from + normal_ * heights, lanes);
    }
  }

 private:
  void add(const Vec3x4& on_core, unsigned lanes) {
    const Float4 gaps = dot(on_core - on_plane_, normal_) - incident_.radius;
    const Vec3x4 positions = on_core - normal_ * splat4(incident_.radius);
    lanes &= lane_bits(gaps <= incident_.margin);
    std::size_t count = count_;
    for (const Float4 point : transpose4(positions.x, positions.y, positions.z, gaps)) {
      THRONG_ASSERT(count < points_.size());
      std::memcpy(static_cast<void*>(&points_[count]), &point, sizeof point);
      count += lanes & 1U;
      lanes >>= 1U;
    }
    count_ = count;
  }

  Vec3x4 on_plane_;
  Vec3x4 normal_;
  IncidentFeature incident_;
  ContactPoints& points_;
  std::size_t count_ = 0;
};
static_assert(sizeof(ContactPoint) == sizeof(Float4));

}  // namespace

SupportFeature::SupportFeature(const OrientedBox& box, std::size_t face) { set_box_face(box, face); }

SupportFeature::SupportFeature(const ConvexProxy& convex, std::size_t face, Vec3 direction) {
  set_face(convex, face, direction);
}

SupportFeature::SupportFeature(const ConvexProxy& convex, Vec3 direction) {
  if (convex.is_round()) {
    set_segment(convex.vertices().front(), convex.vertices().back());
  } else if (convex.core() == Core::cylinder && square(dot(convex.axis(), direction)) < 0.5F) {
    const Vec3 to_side = convex.radial_direction(direction) * convex.frame().half_extents.x;
    set_segment(convex.vertices().front() + to_side, convex.vertices().back() + to_side);
  } else {
    set_face(convex, convex.support_face(direction), direction);
  }
}

void SupportFeature::set_face(const ConvexProxy& convex, std::size_t face, Vec3 direction) {
  if (convex.core() == Core::box) return set_box_face(convex.frame(), face);
  if (convex.core() == Core::cylinder) return set_cap(convex, face, direction);
  normal_ = convex.normal(face);
  const std::span<const Vec3> vertices = convex.vertices();
  if (convex.core() == Core::facet) {
    edge_count_ = vertices.size();
    const Vec3x4 from = Vec3x4::of(vertices[0], vertices[1], vertices[2], vertices.back());
    blocks_[0] = {from, edge_count_ == 3 ? from.shuffled<1, 2, 0, 0>() : from.shuffled<1, 2, 3, 0>()};
    return;
  }
  const std::span<const std::uint8_t> indices = convex.face_vertices(face);
  THRONG_ASSERT(!indices.empty());
  edge_count_ = indices.size();
  const auto from = [&](std::size_t edge) { return vertices[indices[std::min(edge, edge_count_ - 1)]]; };
  const auto to = [&](std::size_t edge) { return vertices[indices[edge + 1 < edge_count_ ? edge + 1 : 0]]; };
  for (std::size_t i = 0; i < edge_count_; i += 4) {
    blocks_[i / 4] = {Vec3x4::of(from(i), from(i + 1), from(i + 2), from(i + 3)),
                      Vec3x4::of(to(i), to(i + 1), to(i + 2), to(i + 3))};
  }
}

void SupportFeature::set_box_face(const OrientedBox& box, std::size_t face) {
  const int axis = static_cast<int>(face / 2);
  const auto to_face = [&](int along) { return box.axis(along) * box.half_extents[along]; };
  const float side = static_cast<float>(face % 2 * 2) - 1;
  normal_ = box.axis(axis) * side;
  const Vec3x4 corners = Vec3x4::splat(box.centre + to_face(axis) * side) +
                         Vec3x4::splat(to_face((axis + 1) % 3)) * (Float4{-1, 1, 1, -1} * side) +
                         Vec3x4::splat(to_face((axis + 2) % 3)) * Float4{-1, -1, 1, 1};
  blocks_[0] = {corners, corners.shuffled<1, 2, 3, 0>()};
  edge_count_ = 4;
}

void SupportFeature::set_cap(const ConvexProxy& cylinder, std::size_t face, Vec3 direction) {
  // A cap that lies flat keeps its vertices fixed on the body. Otherwise rounding would move them from step to step.
  constexpr float flat_tilt = 2e-4F;
  constexpr float diagonal = std::numbers::sqrt2_v<float> / 2;
  normal_ = cylinder.normal(face);
  const Vec3 to_rim = cylinder.radial_direction(direction, flat_tilt) * cylinder.frame().half_extents.x;
  const Vec3x4 centre = Vec3x4::splat(cylinder.vertices()[face]);
  const Vec3x4 cosine_axis = Vec3x4::splat(to_rim);
  const Vec3x4 sine_axis = Vec3x4::splat(cross(normal_, to_rim));
  const Vec3x4 from = cosine_axis * Float4{1, diagonal, 0, -diagonal} + sine_axis * Float4{0, diagonal, 1, diagonal};
  const Vec3x4 to = cosine_axis * Float4{diagonal, 0, -diagonal, -1} + sine_axis * Float4{diagonal, 1, diagonal, 0};
  blocks_[0] = {centre + from, centre + to};
  blocks_[1] = {centre - from, centre - to};
  edge_count_ = 8;
}

void SupportFeature::set_segment(Vec3 from, Vec3 to) {
  blocks_[0] = {Vec3x4::splat(from), Vec3x4::splat(to)};
  edge_count_ = 1;
}

std::size_t clip_to_polygon(const SupportFeature& reference, const IncidentFeature& incident, ContactPoints& points) {
  const Vec3x4 normal = Vec3x4::splat(reference.normal());
  const Vec3x4 origin = Vec3x4::splat(incident.feature.first_vertex());
  PointCollector collector(reference.first_vertex(), reference.normal(), incident, points);
  const bool is_cut = collector.add_clipped_edges([&](const SupportFeature::Edges& edges) {
    const Vec3x4 from = edges.from - origin;
    const Vec3x4 to = edges.to - origin;
    EdgeIntervals intervals;
    for (const SupportFeature::Edges& sides : reference.blocks()) {
      const Vec3x4 outward = cross(sides.to - sides.from, normal);
      const Float4 offsets = dot(outward, sides.from - origin) + clip_tolerance * sqrt4(dot(outward, outward));
      unroll_lanes([&]<int Lane>() {
        const Vec3x4 side = outward.broadcast<Lane>();
        intervals.clip(dot(from, side) - offsets[Lane], dot(to, side) - offsets[Lane]);
      });
    }
    return intervals;
  });
  if (is_cut) collector.add_covered_vertices(reference);
  return collector.count();
}

std::size_t clip_to_cap(const ConvexProxy& cylinder, std::size_t face, const IncidentFeature& incident,
                        ContactPoints& points) {
  const SupportFeature cap(cylinder, face, -incident.feature.normal());
  const Vec3x4 normal = Vec3x4::splat(cap.normal());
  const Vec3x4 centre = Vec3x4::splat(cylinder.vertices()[face]);
  const float squared_radius = square(cylinder.frame().half_extents.x + clip_tolerance);
  PointCollector collector(cylinder.vertices()[face], cap.normal(), incident, points);
  const bool is_cut = collector.add_clipped_edges([&](const SupportFeature::Edges& edges) {
    // The cross product with the normal drops the height. A chord lies evenly about its closest point to the centre.
    const Vec3x4 from = cross(edges.from - centre, normal);
    const Vec3x4 along = cross(edges.to - edges.from, normal);
    const Float4 inverse = 1 / max4(dot(along, along), splat4(1e-20F));
    const Float4 middle = -dot(from, along) * inverse;
    const Vec3x4 closest = from + along * middle;
    const Float4 inside = squared_radius - dot(closest, closest);
    const Float4 half_chord = inside >= 0 ? sqrt4(abs4(inside) * inverse) : splat4(-infinity);
    return EdgeIntervals{max4(middle - half_chord, splat4(0)), min4(middle + half_chord, splat4(1))};
  });
  if (is_cut) collector.add_covered_vertices(cap);
  return collector.count();
}

std::size_t clip_to_side(const ConvexProxy& reference, Vec3 normal, const IncidentFeature& incident,
                         ContactPoints& points) {
  THRONG_ASSERT(reference.core() == Core::segment || reference.core() == Core::cylinder);
  const float radius = reference.is_round() ? reference.radius() : reference.frame().half_extents.x;
  const Vec3x4 axis = Vec3x4::splat(reference.axis());
  const Vec3x4 bottom = Vec3x4::splat(reference.vertices().front());
  const Vec3x4 top = Vec3x4::splat(reference.vertices().back());
  PointCollector collector(reference.centre() + normal * radius, normal, incident, points);
  collector.add_clipped_edges([&](const SupportFeature::Edges& edges) {
    EdgeIntervals intervals;
    intervals.clip(dot(bottom - edges.from, axis) - clip_tolerance, dot(bottom - edges.to, axis) - clip_tolerance);
    intervals.clip(dot(edges.from - top, axis) - clip_tolerance, dot(edges.to - top, axis) - clip_tolerance);
    return intervals;
  });

  // Within a tenth of the radius from the line, the side falls away from the plane by at most 0.5% of the radius.
  const Vec3 across = cross(reference.axis(), normal);
  const auto is_off_line = [&](const ContactPoint& point) {
    return std::abs(dot(point.position - reference.centre(), across)) > 0.1F * (radius + incident.radius);
  };
  return collector.count() - std::ranges::remove_if(std::span(points).first(collector.count()), is_off_line).size();
}

}  // namespace throng::detail::physics
