#pragma once

#include "spatial/point_columns.hpp"

#include <array>
#include <cstddef>
#include <cstdint>

namespace throng {
class Scheduler;
}

namespace throng::detail {

/// The boxes of up to eight children, laid out so that SIMD tests them together. An unused child is infinitely far.
struct alignas(cache_line) TreeNode {
  static constexpr std::size_t width = 8;

  /// A child with this bit is a leaf, and the other bits are the place of its first point. Otherwise it is a node.
  static constexpr std::uint32_t leaf_bit = 0x8000'0000;

  template <class T>
  using PerChild = std::array<T, width>;

  std::array<PerChild<float>, 3> low;
  std::array<PerChild<float>, 3> high;

  /// The lowest index below each child. It prunes ties, without which identical points would all be visited.
  PerChild<std::int32_t> lowest_index;
  PerChild<std::uint32_t> child;
};

/// A hierarchy of boxes over points in Morton order. It serves any radius and any spread of points.
struct Tree {
  /// The most points in a leaf. A search scans this many whatever the leaf holds.
  static constexpr std::size_t leaf_size = PointColumns::padding;

  /// `source` is not empty.
  void build(Scheduler& scheduler, const PointColumns& source);

  PointColumns points;

  /// The first is the root.
  Buffer<TreeNode> nodes;

  /// Scratch for building: a Morton code above a place in the source, and as much again to sort into.
  Buffer<std::uint64_t> entries;
  Buffer<std::uint64_t> spare_entries;
};

}  // namespace throng::detail
