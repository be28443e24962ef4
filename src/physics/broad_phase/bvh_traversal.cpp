// The BVH's queries. Each tests the eight children of a node together, and Highway compiles them for each SIMD target.
#include "core/internal/highway.hpp"
#include "physics/broad_phase/bvh.hpp"
#include "physics/prefetch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "physics/broad_phase/bvh_traversal.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "core/internal/lanes-inl.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

HWY_BEFORE_NAMESPACE();
namespace throng::detail::HWY_NAMESPACE {
namespace {

using physics::Bvh;
using physics::Intent;
using physics::prefetch;
using Node = Bvh::Node;

constexpr std::size_t stack_capacity = Bvh::max_depth * Bvh::width;

HWY_INLINE Vectors corners(const std::array<Node::Lanes<float>, 3>& axes, std::size_t lane) {
  return {load(&axes[0][lane]), load(&axes[1][lane]), load(&axes[2][lane])};
}

HWY_INLINE Flags all_at_most(const Vectors& a, const Vectors& b) {
  return hn::And(hn::And(hn::Le(a.x, b.x), hn::Le(a.y, b.y)), hn::Le(a.z, b.z));
}

HWY_INLINE std::size_t lowest_lane(std::uint64_t bits) { return static_cast<std::size_t>(std::countr_zero(bits)); }

void find_overlapping(const Node* nodes, const Box& box, std::vector<std::uint32_t>& found) {
  const Vectors low = splat(box.min);
  const Vectors high = splat(box.max);
  const Ints unused = splat(0);
  std::array<std::int32_t, stack_capacity> stack;
  stack[0] = 0;
  for (std::size_t count = 1; count > 0;) {
    const Node& node = nodes[stack[--count]];
    std::uint64_t overlapping_lanes = 0;
    std::uint64_t leaf_lanes = 0;
    for (std::size_t lane = 0; lane < Bvh::width; lane += lanes) {
      const Flags overlaps =
          hn::And(all_at_most(corners(node.min, lane), high), all_at_most(low, corners(node.max, lane)));
      overlapping_lanes |= bits_of(hn::And(hn::RebindMask(ints, overlaps), hn::Ne(load(&node.child[lane]), unused)))
                           << lane;
      leaf_lanes |= sign_bits(load(&node.child[lane])) << lane;
    }
    for (std::uint64_t bits = overlapping_lanes & ~leaf_lanes; bits != 0; bits &= bits - 1) {
      stack[count] = node.child[lowest_lane(bits)];
      prefetch<Intent::read>(nodes[stack[count++]]);
    }
    for (std::uint64_t bits = overlapping_lanes & leaf_lanes; bits != 0; bits &= bits - 1)
      found.push_back(static_cast<std::uint32_t>(~node.child[lowest_lane(bits)]));
  }
}

/// Rounding must never hide a box, so a probe is made slightly too large, and its distances are multiplied by this.
constexpr float distance_slack = 0.99999F;

HWY_INLINE Box probe_bounds(const Bvh::Traversal& traversal) {
  return Box::around(traversal.ray.origin, traversal.half_size + glm::abs(traversal.ray.origin) * 1e-6F + 1e-3F);
}

/// How far a probe is from each child of a node, and whether it reaches that child within its limit.
struct Reach {
  Floats distance;
  Flags is_reached;
};

/// The slab test for a moving box. The sign of its direction tells which plane of a slab it crosses first, so that the
/// two times need no sorting, and an empty box is never hit.
class CastProbe {
 public:
  HWY_INLINE explicit CastProbe(const Bvh::Traversal& traversal) {
    const Box box = probe_bounds(traversal);
    for (int axis = 0; axis < 3; ++axis) {
      const float speed = traversal.ray.direction[axis];
      const float inverse = std::abs(speed) > 1e-20F ? 1 / speed : 1e20F;
      const bool rises = inverse > 0;
      slabs_[static_cast<std::size_t>(axis)] = {splat(rises ? box.max[axis] : box.min[axis]),
                                                splat(rises ? box.min[axis] : box.max[axis]), splat(inverse),
                                                rises ? &Node::min : &Node::max, rises ? &Node::max : &Node::min};
    }
  }

  [[nodiscard]] HWY_INLINE Reach reach(const Node& node, std::size_t lane, Floats limit) const {
    Floats enters = hn::Zero(floats);
    Floats leaves = limit;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const Slab& slab = slabs_[axis];
      enters = hn::Max(enters, (load(&(node.*slab.near)[axis][lane]) - slab.front) * slab.inverse_speed);
      leaves = hn::Min(leaves, (load(&(node.*slab.far)[axis][lane]) - slab.back) * slab.inverse_speed);
    }
    enters = enters * splat(distance_slack);
    return {enters, hn::Le(enters, leaves)};
  }

 private:
  struct Slab {
    Floats front;
    Floats back;
    Floats inverse_speed;
    decltype(&Node::min) near;
    decltype(&Node::min) far;
  };
  std::array<Slab, 3> slabs_;
};

/// The distance from a point to each box.
class PointProbe {
 public:
  HWY_INLINE explicit PointProbe(const Bvh::Traversal& traversal)
      : low_(splat(probe_bounds(traversal).min)), high_(splat(probe_bounds(traversal).max)) {}

  [[nodiscard]] HWY_INLINE Reach reach(const Node& node, std::size_t lane, Floats limit) const {
    const Vectors outside = larger(minus(corners(node.min, lane), high_), minus(low_, corners(node.max, lane)));
    const Floats distance = hn::Sqrt(length_squared(larger(outside, splat(Vec3(0))))) * splat(distance_slack);
    const Flags is_used = hn::RebindMask(floats, hn::Ne(load(&node.child[lane]), splat(0)));
    return {distance, hn::And(hn::Le(distance, limit), is_used)};
  }

 private:
  Vectors low_;
  Vectors high_;
};

/// Depth-first traversal that visits the nearest child first, and skips whatever lies beyond the current limit.
template <class Probe>
HWY_INLINE void traverse_with(const Node* nodes, const Bvh::Traversal& traversal) {
  struct Entry {
    float distance;
    std::int32_t child;
  };
  const Probe probe(traversal);
  std::array<Entry, stack_capacity> stack;
  std::size_t count = 0;
  for (std::int32_t child = 0;;) {
    if (child < 0) {
      traversal.visit(traversal.context, static_cast<std::uint32_t>(~child));
    } else {
      const Node& node = nodes[child];
      Node::Lanes<float> distances;
      std::uint64_t reached = 0;
      for (std::size_t lane = 0; lane < Bvh::width; lane += lanes) {
        const Reach reach = probe.reach(node, lane, splat(*traversal.limit));
        hn::StoreU(reach.distance, floats, &distances[lane]);
        reached |= bits_of(hn::RebindMask(ints, reach.is_reached)) << lane;
      }
      if (std::has_single_bit(reached)) {
        child = node.child[lowest_lane(reached)];
        continue;
      }

      // An insertion sort leaves the nearest child on top of the stack.
      for (const std::size_t first = count; reached != 0; reached &= reached - 1) {
        const Entry entry{distances[lowest_lane(reached)], node.child[lowest_lane(reached)]};
        prefetch<Intent::read>(nodes[std::max(entry.child, 0)]);
        std::size_t position = count++;
        for (; position > first && stack[position - 1].distance < entry.distance; --position)
          stack[position] = stack[position - 1];
        stack[position] = entry;
      }
    }
    while (count > 0 && stack[count - 1].distance > *traversal.limit) --count;
    if (count == 0) return;
    child = stack[--count].child;
  }
}

void traverse_in_order(const Node* nodes, const Bvh::Traversal& traversal) {
  traversal.is_nearest_query ? traverse_with<PointProbe>(nodes, traversal) : traverse_with<CastProbe>(nodes, traversal);
}

}  // namespace
}  // namespace throng::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace throng::detail {

HWY_EXPORT(find_overlapping);
HWY_EXPORT(traverse_in_order);

void physics::Bvh::query_box(const Box& box, std::vector<std::uint32_t>& found) const {
  if (!node_list.empty()) HWY_DYNAMIC_DISPATCH(find_overlapping)(node_list.data(), box, found);
}

void physics::Bvh::traverse(const Traversal& traversal) const {
  if (!node_list.empty()) HWY_DYNAMIC_DISPATCH(traverse_in_order)(node_list.data(), traversal);
}

}  // namespace throng::detail
#endif
