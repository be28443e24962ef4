// Closed forms for the closest points between a simple shape, a, and a point or a segment, b. They are the inner loops
// of every test with a sphere or a capsule. Like GJK, they report a distance of 0 and no direction for an overlap.
#pragma once

#include "physics/float4.hpp"
#include "physics/narrow_phase/gjk.hpp"

namespace throng::detail::physics {

/// The points `start + t * along` for t from 0 to 1. If `along` is 0, it is a single point.
struct Segment {
  Vec3 start;
  Vec3 along;

  /// Returns the core of a sphere or a capsule.
  static Segment of(const ConvexProxy& round) {
    return {round.vertices().front(), round.vertices().back() - round.vertices().front()};
  }

  [[nodiscard]] bool is_point() const { return along == Vec3(0); }
  [[nodiscard]] Vec3 at(float t) const { return start + along * t; }
  [[nodiscard]] Segment moved(Vec3 translation) const { return {start + translation, along}; }
  [[nodiscard]] Segment relative_to(const OrientedBox& frame) const {
    return {frame.to_local(start), frame.axes.transposed_times(along)};
  }
};

/// Clamps to the range from 0 to 1. NaN, from a segment without length or from parallel ones, becomes 0.
inline float clamp_fraction(float t) { return std::min(t > 0 ? t : 0, 1.0F); }

/// Returns the result for a closest point of a, and the vector from it to that of b. `scale` is the size of the numbers
/// that the vector was computed from: a vector within their rounding error counts as an overlap.
inline GjkResult closest_points_at(Vec3 point_a, Vec3 to_b, float scale = 0) {
  const float distance = length(to_b);
  if (distance <= touching_distance * (1 + scale)) return GjkResult::overlapping_at(point_a);
  return {point_a, point_a + to_b, to_b / distance, distance};
}

/// It starts from the closest point of the two lines, and projects that onto b and back onto a.
inline GjkResult closest_to_segment(const Segment& a, const Segment& b) {
  const Vec3 offset = b.start - a.start;
  const Vec3 normal = cross(a.along, b.along);
  const float on_line = clamp_fraction(dot(cross(offset, b.along), normal) / dot(normal, normal));
  const Vec3 on_b = offset + b.along * clamp_fraction(dot(a.along * on_line - offset, b.along) / dot(b.along, b.along));
  const Vec3 on_a = a.along * clamp_fraction(dot(on_b, a.along) / dot(a.along, a.along));
  return closest_points_at(a.start + on_a, on_b - on_a, max_component(absolute(offset)));
}

/// The box is centred on the origin and aligned with the axes.
inline GjkResult closest_to_box(Vec3 half_extents, const Segment& b) {
  const auto closest_to = [&](Vec3 point, float scale) {
    const Vec3 on_box = glm::clamp(point, -half_extents, half_extents);
    return closest_points_at(on_box, point - on_box, scale);
  };
  if (b.is_point()) return closest_to(b.start, 0);

  // The slope of the squared distance along the segment never falls, and is linear between the points where the segment
  // crosses the planes of the faces. So its zero lies between the last of those with a negative slope and the next.
  const Vec3x4 start = Vec3x4::splat(b.start);
  const Vec3x4 along = Vec3x4::splat(b.along);
  const auto slopes_at = [&](Float4 t) {
    const Vec3x4 points = start + along * t;
    const Vec3x4 on_box{clamp4(points.x, -half_extents.x, half_extents.x),
                        clamp4(points.y, -half_extents.y, half_extents.y),
                        clamp4(points.z, -half_extents.z, half_extents.z)};
    return dot(points - on_box, along);
  };

  // The fourth lanes are the two ends of the segment.
  const Float4 origin{b.start.x, b.start.y, b.start.z, 0};
  const Float4 half{half_extents.x, half_extents.y, half_extents.z, 1};
  const Float4 inverse = 1 / Float4{b.along.x, b.along.y, b.along.z, 1};
  const Float4 low = clamp4((-half - origin) * inverse, 0, 1);
  const Float4 high = clamp4((half - origin) * inverse, 0, 1);
  const Float4 low_slopes = slopes_at(low);
  const Float4 high_slopes = slopes_at(high);
  const auto greatest_falling = [&](Float4 of_low, Float4 of_high, float none) {
    return max_of_lanes(max4(low_slopes < 0 ? of_low : splat4(none), high_slopes < 0 ? of_high : splat4(none)))[0];
  };
  const auto least_rising = [&](Float4 of_low, Float4 of_high, float none) {
    return min_of_lanes(min4(low_slopes < 0 ? splat4(none) : of_low, high_slopes < 0 ? splat4(none) : of_high))[0];
  };
  const float before = greatest_falling(low, high, 0);
  const float after = least_rising(low, high, 1);
  const float falling = greatest_falling(low_slopes, high_slopes, -infinity);
  const float rising = least_rising(low_slopes, high_slopes, infinity);
  const float t = before + (after - before) * clamp_fraction(falling / (falling - rising));
  return closest_to(b.at(t), max_component(absolute(b.along)));
}

/// The cylinder is centred on the origin and stands along y.
inline GjkResult closest_to_cylinder(Vec3 half_extents, Vec3 point) {
  const float from_axis = std::sqrt(square(point.x) + square(point.z));
  const float inward = from_axis > half_extents.x ? half_extents.x / from_axis : 1;
  const Vec3 on_cylinder(point.x * inward, std::clamp(point.y, -half_extents.y, half_extents.y), point.z * inward);
  return closest_points_at(on_cylinder, point - on_cylinder);
}

/// A facet with one edge in each lane. A triangle's spare edge has no length.
class FacetEdges {
 public:
  /// `vertices` are those of a `Facet`.
  FacetEdges(std::span<const Vec3> vertices, Vec3 normal)
      : origin_(vertices[0]),
        normal_(normal),
        from_(Vec3x4::of(vertices[0], vertices[1], vertices[2], vertices.back()) - Vec3x4::splat(origin_)),
        along_(from_.shuffled<1, 2, 3, 0>() - from_),
        outward_(cross(along_, Vec3x4::splat(normal))) {}

  /// Whether the projection of `point` onto the plane lies in the facet.
  [[nodiscard]] bool contains_projection(Vec3 point) const { return contains_offset(point - origin_); }

  /// Returns the point of the facet's border that is closest to `point`.
  [[nodiscard]] Vec3 closest_on_edges(Vec3 point) const {
    const Vec3x4 offsets = Vec3x4::splat(point - origin_) - from_;
    const Vec3x4 on_edges = along_ * clamp4(dot(offsets, along_) / dot(along_, along_), 0, 1);
    const Float4 squared = dot(offsets - on_edges, offsets - on_edges);
    return origin_ + (from_ + on_edges)[first_lane(squared == min_of_lanes(squared))];
  }

  [[nodiscard]] GjkResult closest_to(const Segment& b) const {
    const Vec3 start = b.start - origin_;
    const float start_height = dot(start, normal_);
    const float end_height = start_height + dot(b.along, normal_);

    // If the point of the segment that is closest to the plane projects into the facet, no edge can be closer.
    const bool crosses = (start_height < 0) != (end_height < 0);
    const float nearer_end = std::abs(end_height) < std::abs(start_height) ? 1 : 0;
    const Vec3 lowest = start + b.along * (crosses ? start_height / (start_height - end_height) : nearer_end);
    if (contains_offset(lowest)) {
      const float height = crosses ? 0 : dot(lowest, normal_);
      const Vec3 on_facet = origin_ + (lowest - normal_ * height);
      if (std::abs(height) <= touching_distance) return GjkResult::overlapping_at(on_facet);
      return {on_facet, origin_ + lowest, height > 0 ? normal_ : -normal_, std::abs(height)};
    }

    // This is `closest_to_segment` for all the edges at once.
    Vec3x4 on_b = Vec3x4::splat(start) - from_;
    if (!b.is_point()) {
      const Vec3x4 along_b = Vec3x4::splat(b.along);
      const Vec3x4 normals = cross(along_, along_b);
      const Float4 on_line = clamp4(dot(cross(on_b, along_b), normals) / dot(normals, normals), 0, 1);
      on_b = on_b + along_b * clamp4(dot(along_ * on_line - on_b, along_b) / dot(b.along, b.along), 0, 1);
    }
    const Vec3x4 on_edges = along_ * clamp4(dot(on_b, along_) / dot(along_, along_), 0, 1);
    const Vec3x4 to_b = on_b - on_edges;
    const Float4 squared = dot(to_b, to_b);
    const int edge = first_lane(squared == min_of_lanes(squared));
    return closest_points_at(origin_ + (from_ + on_edges)[edge], to_b[edge], max_component(absolute(start)));
  }

 private:
  [[nodiscard]] bool contains_offset(Vec3 offset) const {
    return lane_bits(dot(Vec3x4::splat(offset) - from_, outward_) > 0) == 0;
  }

  /// The first vertex. The edges are relative to it.
  Vec3 origin_;
  Vec3 normal_;
  Vec3x4 from_;
  Vec3x4 along_;
  Vec3x4 outward_;
};

}  // namespace throng::detail::physics
