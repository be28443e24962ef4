#pragma once

#include "spatial/point_columns.hpp"

#include <array>
#include <cstddef>
#include <cstdint>

namespace throng {
class Scheduler;
}

namespace throng::detail {

inline constexpr std::size_t tree_width = 8;

template <class T>
using PerChild = std::array<T, tree_width>;

/// A node's child: another node, or a leaf of consecutive points.
class TreeLink {
 public:
  static constexpr std::size_t leaf_size = PointColumns::padding;

  TreeLink() = default;
  static TreeLink to_node(std::uint32_t node) { return TreeLink(node << 1U); }
  static TreeLink to_leaf(std::size_t first, std::size_t count) {
    return TreeLink(static_cast<std::uint32_t>((first * leaf_size + count - 1) << 1U) | 1U);
  }

  [[nodiscard]] bool is_leaf() const { return (bits_ & 1U) != 0; }
  [[nodiscard]] std::size_t node() const { return bits_ >> 1U; }
  [[nodiscard]] std::size_t begin() const { return (bits_ >> 1U) / leaf_size; }
  [[nodiscard]] std::size_t end() const { return begin() + (bits_ >> 1U) % leaf_size + 1; }

 private:
  explicit TreeLink(std::uint32_t bits) : bits_(bits) {}

  std::uint32_t bits_;
};

/// The boxes around the centres below each of eight children, laid out so that SIMD tests them together.
struct alignas(cache_line) TreeNode {
  std::array<PerChild<float>, 3> low;
  std::array<PerChild<float>, 3> high;

  /// The lowest index below each child, or `no_index` if it is unused. It prunes ties, without which identical points
  /// would all be visited.
  PerChild<std::int32_t> lowest_index;
  PerChild<TreeLink> child;
};

struct alignas(cache_line) NodeTraits {
  PerChild<float> largest_radius;
  PerChild<std::uint32_t> layers;
};

/// A hierarchy of boxes over points in Morton order. It serves any query and any spread of points.
struct Tree {
  /// Reorders `points`, which must not be empty. The leaves refer to them.
  void build(Scheduler& scheduler, PointColumns& points);

  /// The first is the root.
  Buffer<TreeNode> nodes;

  /// One for each node, if the points have traits.
  Buffer<NodeTraits> traits;
};

}  // namespace throng::detail
