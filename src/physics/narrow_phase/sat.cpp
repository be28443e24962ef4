// Tests three axes at a time: each `Float4` here is a vector in the frame of one box, with an unused fourth lane.
#include "physics/narrow_phase/sat.hpp"

#include "physics/float4.hpp"

#include <array>

namespace throng::detail::physics {
namespace {

/// Two edges give no axis if the squared sine of their angle is below this.
constexpr float parallel_edges = 1e-6F;

Float4 yzx(Float4 v) { return shuffle4<1, 2, 0, 3>(v); }
Float4 zxy(Float4 v) { return shuffle4<2, 0, 1, 3>(v); }

/// `side` is the direction to the other box.
FaceQuery best_box_face(Float4 separations, Float4 side) {
  separations = shuffle4<0, 1, 2, 2>(separations);
  const Float4 best = max_of_lanes(separations);
  const int axis = std::min(first_lane(separations == best), 2);
  return {best[0], box_face(axis, side[axis] > 0)};
}

}  // namespace

SatResult sat_boxes(const OrientedBox& a, const OrientedBox& b, float early_out) {
  const Vec3x4 axes_of_a = Vec3x4::of(a.axes.x, a.axes.y, a.axes.z, Vec3(0));
  const Vec3x4 axes_of_b = Vec3x4::of(b.axes.x, b.axes.y, b.axes.z, Vec3(0));
  const auto in_a = [&](Vec3 v) { return dot(axes_of_a, Vec3x4::splat(v)); };
  const Float4 offset = in_a(b.centre - a.centre);
  const Float4 offset_in_b = dot(axes_of_b, Vec3x4::splat(b.centre - a.centre));
  const Float4 half_a{a.half_extents.x, a.half_extents.y, a.half_extents.z, 0};
  const Float4 half_b{b.half_extents.x, b.half_extents.y, b.half_extents.z, 0};

  // The axes of b in the frame of a, and the magnitudes of their components, by column and by row.
  const std::array edges{in_a(b.axes.x), in_a(b.axes.y), in_a(b.axes.z)};
  const Vec3x4 columns{abs4(edges[0]), abs4(edges[1]), abs4(edges[2])};
  const std::array rows = transpose4(columns.x, columns.y, columns.z, Float4{});

  const Vec3x4 extents_of_b = Vec3x4::splat(b.half_extents);
  SatResult result{
      best_box_face(abs4(offset) - half_a - dot(columns, extents_of_b), offset),
      best_box_face(abs4(offset_in_b) - half_b - dot(Vec3x4{rows[0], rows[1], rows[2]}, Vec3x4::splat(a.half_extents)),
                    -offset_in_b),
      {}};
  if (result.face_separation() > early_out) return result;

  // Test each edge direction of b against all three of a. `radius_of_b` is its projected radius on those axes.
  const auto separations_for = [&](Float4 edge, Float4 radius_of_b) {
    const Float4 size = abs4(edge);
    const Float4 radius_of_a = yzx(half_a) * zxy(size) + zxy(half_a) * yzx(size);
    const Float4 distance = abs4(yzx(edge) * zxy(offset) - zxy(edge) * yzx(offset));
    const Float4 squared = yzx(edge * edge) + zxy(edge * edge);
    return squared > parallel_edges ? (distance - radius_of_a - radius_of_b) / sqrt4(squared) : splat4(-infinity);
  };
  const Float4 of_x = separations_for(edges[0], columns.z * extents_of_b.y + columns.y * extents_of_b.z);
  const Float4 of_y = separations_for(edges[1], columns.x * extents_of_b.z + columns.z * extents_of_b.x);
  const Float4 of_z = separations_for(edges[2], columns.y * extents_of_b.x + columns.x * extents_of_b.y);
  const Float4 best = max_of_lanes(max4(max4(of_x, of_y), of_z));
  const int pair = std::countr_zero(lane_bits(of_x == best) | lane_bits(of_y == best) << 4U |
                                    lane_bits(of_z == best) << 8U | 1U << 10U);
  result.edges = {best[0], pair % 4, pair / 4};
  return result;
}

}  // namespace throng::detail::physics
