// The SIMD kernels that cull and test whole packets. Highway compiles this file once for each SIMD target.
#include "physics/narrow_phase/near_triangles.hpp"

#include "core/internal/highway.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "physics/narrow_phase/near_triangles.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "physics/shapes/triangle_lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace throng::detail::HWY_NAMESPACE {
namespace {

using physics::EnclosingBox;
using physics::FeatureTolerance;
using physics::NearTriangles;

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
    for (std::size_t offset = 0; offset < sizeof(TrianglePacket); offset += 64)
      __builtin_prefetch(reinterpret_cast<const char*>(packet) + offset);
  }
  for (const TrianglePacket* packet : packets) {
    if (const LaneMask mask = lanes_near_box(*packet, box); mask != 0)
      near.push_back({packet, mask, lanes_behind(*packet, box.centre)});
  }
}

HWY_INLINE LaneMask edges_within(const TrianglePacket& packet, std::size_t edge, Vec3 point, float reach) {
  return lanes_where([&](std::size_t first) HWY_ATTR {
    return hn::Le(length_squared(Triangles{packet, first}.offset_from_edge(edge, splat(point))), splat(reach * reach));
  });
}

bool has_triangle_within(const TrianglePacket& packet, Vec3 centre, float radius) {
  const LaneMask near = packet.used & planes_within(packet, centre, radius);
  if (near == 0) return false;
  for (std::size_t edge = 0; edge < 3; ++edge) {
    if ((near & edges_within(packet, edge, centre, radius)) != 0) return true;
  }
  return (near & prisms_around(Prisms(packet), centre, 0)) != 0;
}

bool has_rising_triangle(std::span<const NearTriangles> all, Vec3 point, Vec3 normal, FeatureTolerance tolerance) {
  const Box around = Box::around(point, Vec3(tolerance.distance));
  for (const NearTriangles& near : all) {
    const TrianglePacket& packet = *near.packet;
    const auto is_around = [&](std::size_t first) HWY_ATTR { return Triangles{packet, first}.bounds_overlap(around); };
    const LaneMask close = packet.used & lanes_where(is_around);
    if (close == 0) continue;
    const auto rises_from_point = [&](std::size_t first) HWY_ATTR {
      const Triangles triangles{packet, first};
      Flags contains = hn::Le(hn::Abs(triangles.height_of(splat(point))), splat(tolerance.distance));
      Floats rise = splat(0.0F);
      for (std::size_t corner = 0; corner < 3; ++corner) {
        const Vectors offset = minus(triangles.vertex(corner), splat(point));
        const Vectors edge = triangles.edge(corner);
        const Floats outside = dot(cross(triangles.normal(), edge), offset);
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

bool physics::is_active_at(std::span<const NearTriangles> near, Vec3 point, Vec3 normal, FeatureTolerance tolerance) {
  return !HWY_DYNAMIC_DISPATCH(has_rising_triangle)(near, point, normal, tolerance);
}

}  // namespace throng::detail
#endif
