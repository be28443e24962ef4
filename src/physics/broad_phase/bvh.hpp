// The bounding volume hierarchy (BVH) behind the broad phase, triangle meshes and compounds.
//
// Each node has eight children, which SIMD tests together. bvh_builder.cpp builds it by the surface area heuristic, and
// bvh_traversal.cpp has its queries. A tree whose boxes change is a `DynamicBvh`.
#pragma once

#include <throng/core/geometry.hpp>

#include "physics/math.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace throng::detail::physics {

/// A BVH over a list of boxes, which the caller owns. An *item* is an index into that list. The set of items that a
/// query finds does not depend on the shape of the tree, but their order does.
class Bvh {
 public:
  /// The number of children of a node, which SIMD tests together.
  static constexpr std::size_t width = 8;

  /// A bound on the depth, which sizes the traversal stacks. `build` stays below 100.
  static constexpr std::size_t max_depth = 512;

  struct alignas(32) Node {
    template <class T>
    using Lanes = std::array<T, width>;

    /// The bounds of each child, by axis and then by lane. Used lanes come first, and an unused lane has an empty box.
    std::array<Lanes<float>, 3> min;
    std::array<Lanes<float>, 3> max;

    /// The index of a child node, or for a leaf the bitwise complement of its item. It is 0, the root, if unused.
    Lanes<std::int32_t> child;

    /// Returns a node whose lanes are all unused.
    [[nodiscard]] static Node unused() {
      Node node{};
      for (Lanes<float>& lanes : node.min) lanes.fill(infinity);
      for (Lanes<float>& lanes : node.max) lanes.fill(-infinity);
      return node;
    }

    [[nodiscard]] bool uses(std::size_t lane) const { return child[lane] != 0; }
    [[nodiscard]] bool is_leaf(std::size_t lane) const { return child[lane] < 0; }
    [[nodiscard]] std::uint32_t item(std::size_t lane) const { return ~static_cast<std::uint32_t>(child[lane]); }
    [[nodiscard]] std::uint32_t used_lanes() const {
      return static_cast<std::uint32_t>(std::ranges::find(child, 0) - child.begin());
    }

    /// Returns the bounds of one lane, or of all.
    [[nodiscard]] Box bounds(std::size_t lane) const {
      return {{min[0][lane], min[1][lane], min[2][lane]}, {max[0][lane], max[1][lane], max[2][lane]}};
    }
    [[nodiscard]] Box bounds() const {
      Box all;
      for (std::size_t lane = 0; lane < width; ++lane) all = merged(all, bounds(lane));
      return all;
    }

    void set_bounds(std::size_t lane, const Box& box) {
      for (int axis = 0; axis < 3; ++axis) {
        min[static_cast<std::size_t>(axis)][lane] = box.min[axis];
        max[static_cast<std::size_t>(axis)][lane] = box.max[axis];
      }
    }
  };

  /// Builds the tree from scratch, with each parent before its children. The boxes are finite and not empty. The same
  /// boxes give the same tree on every platform.
  void build(std::span<const Box> boxes);

  /// Appends to `found` every item whose box overlaps `box`.
  void query_box(const Box& box, std::vector<std::uint32_t>& found) const;

  /// Calls `visit(item)` for each item that a box of `half_size` may hit as its centre moves along `ray`, roughly
  /// nearest first. `visit` may lower `duration` to prune the rest of the traversal, or make it negative to stop.
  template <class Visit>
  void query_cast(const Ray& ray, Vec3 half_size, const float& duration, const Visit& visit) const {
    traverse({ray, half_size, false, &duration, &visit, call<Visit>});
  }

  /// Calls `visit(item)` for each item that may lie within `distance` of `point`, roughly nearest first. `visit` may
  /// lower `distance`.
  template <class Visit>
  void query_nearest(Vec3 point, const float& distance, const Visit& visit) const {
    traverse({{point, Vec3(0)}, Vec3(0), true, &distance, &visit, call<Visit>});
  }

  /// The nodes, with the root first.
  [[nodiscard]] std::span<const Node> nodes() const { return node_list; }

  /// An ordered query with its visitor type-erased, so that one SIMD kernel serves all callers.
  struct Traversal {
    Ray ray;
    Vec3 half_size;
    bool is_nearest_query;
    const float* limit;
    const void* context;
    void (*visit)(const void* context, std::uint32_t item);
  };

 protected:
  std::vector<Node> node_list;

 private:
  template <class Visit>
  static void call(const void* context, std::uint32_t item) {
    (*static_cast<const Visit*>(context))(item);
  }

  void traverse(const Traversal& traversal) const;
};

/// Verifies that the nodes with any used lane form one tree, which holds each box that is not empty exactly once, with
/// exact bounds.
void validate_bvh(std::span<const Bvh::Node> nodes, std::span<const Box> boxes);

}  // namespace throng::detail::physics
