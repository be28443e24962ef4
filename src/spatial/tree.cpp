#include "spatial/tree.hpp"

#include <throng/core/geometry.hpp>
#include <throng/jobs/scheduler.hpp>

#include "spatial/morton_order.hpp"
#include "spatial/workspace.hpp"

#include <algorithm>
#include <atomic>
#include <bit>

namespace throng::detail {
namespace {

/// Consecutive points.
struct Group {
  std::size_t begin = 0;
  std::size_t end = 0;

  /// Known to be one position many times over.
  bool identical = false;

  [[nodiscard]] std::size_t size() const { return end - begin; }
};

struct Subtree {
  void add(const Subtree& other) {
    box = {glm::min(box.min, other.box.min), glm::max(box.max, other.box.max)};
    lowest_index = std::min(lowest_index, other.lowest_index);
    largest_radius = std::max(largest_radius, other.largest_radius);
    layers |= other.layers;
  }

  Box box;
  std::int32_t lowest_index = no_index;
  float largest_radius = 0;
  std::uint32_t layers = 0;
  TreeLink link = TreeLink::to_node(0);
};

class TreeBuilder {
 public:
  // Even a chain of full nodes uses up seven points at each step, and few others have a node below them.
  // Real data needs a fraction of this room, and the rest is never touched.
  TreeBuilder(Scheduler& scheduler, PointColumns& points, Workspace& workspace)
      : scheduler_(scheduler),
        points_(points),
        unsorted_(&workspace),
        items_(workspace.array<Located>(points.size)),
        order_(scheduler, items_, workspace),
        nodes_(workspace.array<TreeNode>(points.size / 6 + 1)),
        traits_(workspace.array<NodeTraits>(points.traits.any() ? nodes_.size() : 0)) {
    if (points.traits.any()) unsorted_.reset(points.size, points.traits);
  }

  void build(Tree& tree) {
    scheduler_.run_parallel({.name = "tree points", .count = points_.size, .batch = 16384}, [&](IndexRange range) {
      for (std::size_t place = range.begin; place < range.end; ++place) items_[place] = points_.take(place);
      if (!points_.traits.any()) return;
      for (std::size_t place = range.begin; place < range.end; ++place) unsorted_.copy(place, points_, place);
    });
    build_node({0, points_.size, !order_.refine(0, points_.size)});

    refit(tree.nodes, node_count_);
    refit(tree.traits, traits_.empty() ? 0 : tree.nodes.size());
    std::copy_n(nodes_.begin(), tree.nodes.size(), tree.nodes.data());
    std::copy_n(traits_.begin(), tree.traits.size(), tree.traits.data());
  }

 private:
  Subtree build_node(Group group) {
    constexpr std::size_t worth_sharing = 4096;

    const std::uint32_t index = node_count_.fetch_add(1, std::memory_order_relaxed);

    // A group that fills about one node is left whole, or the nodes above the leaves would be mostly empty.
    const std::size_t left_whole = group.size() > 96 ? 88 : TreeLink::leaf_size;
    PerChild<Group> groups{group};
    std::size_t count = 1;
    for (; count < groups.size(); ++count) {
      Group& largest = *std::ranges::max_element(groups, {}, &Group::size);
      if (largest.size() <= left_whole) break;
      groups[count] = split_off(largest);
    }

    PerChild<Subtree> children;
    const auto build_children = [&](IndexRange range) {
      for (std::size_t i = range.begin; i < range.end; ++i) {
        children[i] = groups[i].size() <= TreeLink::leaf_size ? build_leaf(groups[i]) : build_node(groups[i]);
      }
    };
    if (group.size() < worth_sharing) {
      build_children({0, count});
    } else {
      scheduler_.run_parallel({.name = "tree nodes", .count = count, .batch = 1}, build_children);
    }
    return write_node(index, children);
  }

  /// Cuts a group where its codes first differ, and returns the second part.
  Group split_off(Group& group) const {
    const std::span<const std::uint16_t> codes = order_.codes().subspan(group.begin, group.size());
    if (!group.identical && codes.front() == codes.back()) group.identical = !order_.refine(group.begin, group.end);

    std::size_t first_size = group.size() / 2;
    if (!group.identical) {
      const unsigned bit = std::bit_floor(static_cast<unsigned>(codes.front() ^ codes.back()));
      const auto in_first_part = [bit](unsigned code) { return (code & bit) == 0; };
      first_size = static_cast<std::size_t>(std::ranges::partition_point(codes, in_first_part) - codes.begin());
    }
    const Group second{group.begin + first_size, group.end, group.identical};
    group.end = second.begin;
    return second;
  }

  Subtree build_leaf(Group group) {
    Subtree leaf;
    leaf.box = bounds_of(items_.subspan(group.begin, group.size()));
    leaf.link = TreeLink::to_leaf(group.begin, group.size());
    for (std::size_t place = group.begin; place < group.end; ++place) {
      points_.put(place, items_[place], unsorted_);
      leaf.lowest_index = std::min(leaf.lowest_index, points_.indices[place]);
      if (points_.traits.radii) leaf.largest_radius = std::max(leaf.largest_radius, points_.radii[place]);
      if (points_.traits.layers) leaf.layers |= points_.layers[place];
    }
    return leaf;
  }

  Subtree write_node(std::uint32_t index, const PerChild<Subtree>& children) {
    TreeNode& node = nodes_[index];
    Subtree whole;
    whole.link = TreeLink::to_node(index);
    for (std::size_t i = 0; i < children.size(); ++i) {
      const Subtree& child = children[i];
      for (std::size_t axis = 0; axis < 3; ++axis) {
        node.low[axis][i] = child.box.min[static_cast<int>(axis)];
        node.high[axis][i] = child.box.max[static_cast<int>(axis)];
      }
      node.lowest_index[i] = child.lowest_index;
      node.child[i] = child.link;
      whole.add(child);
      if (traits_.empty()) continue;
      traits_[index].largest_radius[i] = child.largest_radius;
      traits_[index].layers[i] = child.layers;
    }
    return whole;
  }

  Scheduler& scheduler_;
  PointColumns& points_;

  /// Keeps the traits while `points_` is overwritten.
  PointColumns unsorted_;
  std::span<Located> items_;
  MortonOrder order_;
  std::span<TreeNode> nodes_;
  std::span<NodeTraits> traits_;
  std::atomic<std::uint32_t> node_count_{0};
};

}  // namespace

void Tree::build(Scheduler& scheduler, PointColumns& points) {
  Workspace workspace;
  TreeBuilder(scheduler, points, workspace).build(*this);
}

}  // namespace throng::detail
