// The SIMD kernels of packet traversal. Highway compiles this file once for each SIMD target.
#include "physics/broad_phase/packet_query.hpp"

#include "core/internal/highway.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "physics/broad_phase/packet_query.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "core/internal/lanes-inl.hpp"

#include <bit>
#include <utility>

HWY_BEFORE_NAMESPACE();
namespace throng::detail::HWY_NAMESPACE {
namespace {

using physics::BodyPacket;
using physics::Bvh;
using physics::PacketHit;
using physics::SolverBody;

using Axes = std::array<BodyPacket::Lanes, 3>;

HWY_INLINE Vectors load_axes(const Axes& axes, std::size_t first) {
  return {load(&axes[0][first]), load(&axes[1][first]), load(&axes[2][first])};
}

HWY_INLINE Vectors splat_lane(const Axes& axes, std::size_t lane) {
  return {splat(axes[0][lane]), splat(axes[1][lane]), splat(axes[2][lane])};
}

/// Returns the lane mask of the eight boxes from `min` to `max` that overlap the one from `low` to `high`.
HWY_INLINE std::uint32_t overlapping_lanes(const Axes& min, const Axes& max, const Vectors& low, const Vectors& high) {
  const auto all_at_most = [](const Vectors& a, const Vectors& b) HWY_ATTR {
    return hn::And(hn::And(hn::Le(a.x, b.x), hn::Le(a.y, b.y)), hn::Le(a.z, b.z));
  };
  std::uint64_t mask = 0;
  for (std::size_t first = 0; first < Bvh::width; first += lanes) {
    const Flags overlaps = hn::And(all_at_most(load_axes(min, first), high), all_at_most(low, load_axes(max, first)));
    mask |= bits_of(hn::RebindMask(ints, overlaps)) << first;
  }
  return static_cast<std::uint32_t>(mask);
}

/// Calls `visit(leaves)` with the leaves that the bodies in the lane mask `active` overlap, many at a time. `visit` may
/// clear bits of that mask.
template <class Visit>
HWY_INLINE void traverse_packet(const Bvh::Node* nodes, const BodyPacket& packet, const std::uint32_t& active,
                                const Visit& visit) {
  const Vectors low = splat(packet.bounds.min);
  const Vectors high = splat(packet.bounds.max);
  std::array<std::int32_t, Bvh::max_depth * Bvh::width> stack;
  stack[0] = 0;
  std::array<PacketHit, 128> leaves;
  std::size_t leaf_count = 0;
  for (std::size_t count = 1; count > 0 && active != 0;) {
    const Bvh::Node& node = nodes[stack[--count]];

    // Each child is written to both lists and counted in at most one, since a branch here is hard to predict.
    for (std::uint32_t near = overlapping_lanes(node.min, node.max, low, high); near != 0; near &= near - 1) {
      const auto lane = static_cast<std::size_t>(std::countr_zero(near));
      const std::uint32_t mask =
          active & overlapping_lanes(packet.min, packet.max, splat_lane(node.min, lane), splat_lane(node.max, lane));
      const std::int32_t child = node.child[lane];
      const std::size_t is_hit = mask != 0 ? 1 : 0;
      const std::size_t is_leaf = static_cast<std::uint32_t>(child) >> 31U;
      stack[count] = child;
      count += is_hit & ~is_leaf;
      leaves[leaf_count] = {~static_cast<std::uint32_t>(child), mask};
      leaf_count += is_hit & is_leaf;
    }
    if (count == 0 || leaf_count + Bvh::width > leaves.size())
      visit(std::span(leaves).first(std::exchange(leaf_count, 0)));
  }
}

void find_boxes(const Bvh::Node* nodes, const BodyPacket& packet, std::vector<PacketHit>& hits) {
  traverse_packet(nodes, packet, (1U << packet.count) - 1, [&](std::span<PacketHit> leaves) {
    for (const PacketHit& leaf : leaves) hits.push_back(leaf);
  });
}

/// The SIMD form of `bounding_spheres_overlap`.
HWY_INLINE Flags spheres_overlap(const BodyPacket& packet, std::size_t first, const SolverBody& other, float duration) {
  const Floats speed = hn::Sqrt(length_squared(minus(load_axes(packet.velocity, first), splat(other.velocity))));
  const Floats radii = hn::Add(load(&packet.radius[first]), splat(other.radius));
  const Floats reach = hn::Add(hn::Add(radii, splat(physics::contact_margin)), hn::Mul(speed, splat(duration)));
  return hn::Le(length_squared(minus(load_axes(packet.centre, first), splat(other.centre))), hn::Mul(reach, reach));
}

std::uint32_t find_bodies(const Bvh::Node* nodes, const BodyPacket& packet, const SolverBody* bodies, float duration,
                          std::int32_t max_hits, std::vector<PacketHit>& hits) {
  static constexpr Bvh::Node::Lanes<std::int32_t> lane_bits{1, 2, 4, 8, 16, 32, 64, 128};
  const std::uint32_t all = (1U << packet.count) - 1;
  std::uint32_t active = all;
  Bvh::Node::Lanes<std::int32_t> counts{};
  traverse_packet(nodes, packet, active, [&](std::span<PacketHit> leaves) HWY_ATTR {
    for (std::size_t first = 0; first < Bvh::width; first += lanes) {
      Ints count = load(&counts[first]);
      for (PacketHit& leaf : leaves) {
        const auto overlaps = hn::RebindMask(ints, spheres_overlap(packet, first, bodies[leaf.item], duration));
        const auto passes = hn::AndNot(hn::Eq(load(&packet.bodies[first]), splat(leaf.item)), overlaps);
        const auto is_hit = hn::And(passes, hn::TestBit(splat(leaf.lanes), load(&lane_bits[first])));
        count = hn::Sub(count, hn::VecFromMask(ints, is_hit));
        leaf.lanes &= ~static_cast<std::uint32_t>(bits_of(hn::Not(passes)) << first);
      }
      hn::StoreU(count, ints, &counts[first]);
      active &= ~static_cast<std::uint32_t>(bits_of(hn::Gt(count, splat(max_hits))) << first);
    }
    std::size_t kept = 0;
    for (const PacketHit leaf : leaves) {
      leaves[kept] = leaf;
      kept += leaf.lanes != 0 ? 1 : 0;
    }
    hits.insert(hits.end(), leaves.data(), leaves.data() + kept);
  });
  return all & ~active;
}

}  // namespace
}  // namespace throng::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace throng::detail {

HWY_EXPORT(find_boxes);
HWY_EXPORT(find_bodies);

void physics::query_packet(const Bvh& bvh, const BodyPacket& packet, std::vector<PacketHit>& hits) {
  if (!bvh.nodes().empty()) HWY_DYNAMIC_DISPATCH(find_boxes)(bvh.nodes().data(), packet, hits);
}

std::uint32_t physics::query_packet(const Bvh& bvh, const BodyPacket& packet, std::span<const SolverBody> bodies,
                                    float duration, std::int32_t max_hits, std::vector<PacketHit>& hits) {
  THRONG_ASSERT(!bvh.nodes().empty());
  return HWY_DYNAMIC_DISPATCH(find_bodies)(bvh.nodes().data(), packet, bodies.data(), duration, max_hits, hits);
}

}  // namespace throng::detail
#endif
