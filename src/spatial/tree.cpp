#include "spatial/tree.hpp"

#include <throng/core/geometry.hpp>
#include <throng/jobs/scheduler.hpp>

#include "spatial/morton_order.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <numeric>

namespace throng::detail {
namespace {

/// Consecutive entries.
struct Group {
  std::size_t begin = 0;
  std::size_t end = 0;

  /// Known to be one point many times over.
  bool identical = false;

  [[nodiscard]] std::size_t size() const { return end - begin; }
};

struct Subtree {
  Box box;
  std::int32_t lowest_index = no_index;
  std::uint32_t link = TreeNode::leaf_bit;
};

class TreeBuilder {
 public:
  TreeBuilder(Scheduler& scheduler, const PointColumns& source, Tree& tree)
      : scheduler_(scheduler), source_(source), tree_(tree) {}

  Subtree build_node(Group group) {
    constexpr std::size_t worth_sharing = 4096;

    const std::uint32_t index = node_count_.fetch_add(1, std::memory_order_relaxed);
    TreeNode::PerChild<Group> groups{group};
    std::size_t count = 1;
    for (; count < groups.size(); ++count) {
      Group& largest = *std::ranges::max_element(groups, {}, &Group::size);
      if (largest.size() <= Tree::leaf_size) break;
      groups[count] = split_off(largest);
    }

    TreeNode::PerChild<Subtree> children;
    const auto build_children = [&](IndexRange range) {
      for (std::size_t i = range.begin; i < range.end; ++i) {
        children[i] = groups[i].size() <= Tree::leaf_size ? build_leaf(groups[i]) : build_node(groups[i]);
      }
    };
    if (group.size() < worth_sharing) {
      build_children({0, count});
    } else {
      scheduler_.run_parallel({.name = "tree nodes", .count = count, .batch = 1}, build_children);
    }
    return write_node(index, children);
  }

 private:
  /// Cuts a group where its codes first differ, and returns the second part. Points too close for their codes to
  /// differ get new codes at their own scale, so outliers and dense knots do not spoil the tree.
  Group split_off(Group& group) {
    const std::span<std::uint64_t> entries = tree_.entries.span().subspan(group.begin, group.size());
    const auto differing_bits = [&] { return code_of(entries.front()) ^ code_of(entries.back()); };
    if (!group.identical && differing_bits() == 0) {
      const std::span<std::uint64_t> spare = tree_.spare_entries.span().subspan(group.begin, group.size());
      group.identical = !sort_in_morton_order(scheduler_, source_, entries, spare);
    }

    std::size_t first_size = group.size() / 2;
    if (!group.identical) {
      const std::uint32_t bit = std::bit_floor(differing_bits());
      const auto in_first_part = [bit](std::uint64_t entry) { return (code_of(entry) & bit) == 0; };
      first_size = static_cast<std::size_t>(std::ranges::partition_point(entries, in_first_part) - entries.begin());
    }
    const Group second{group.begin + first_size, group.end, group.identical};
    group.end = second.begin;
    return second;
  }

  Subtree build_leaf(Group group) {
    Subtree leaf;
    leaf.link = TreeNode::leaf_bit | static_cast<std::uint32_t>(group.begin);
    for (std::size_t place = group.begin; place < group.end; ++place) {
      tree_.points.copy(place, source_, place_of(tree_.entries[place]));
      leaf.box.add(tree_.points.point(place));
      leaf.lowest_index = std::min(leaf.lowest_index, tree_.points.indices[place]);
    }
    return leaf;
  }

  Subtree write_node(std::uint32_t index, const TreeNode::PerChild<Subtree>& children) {
    TreeNode& node = tree_.nodes[index];
    Subtree whole;
    whole.link = index;
    for (std::size_t i = 0; i < children.size(); ++i) {
      const Subtree& child = children[i];
      for (std::size_t axis = 0; axis < 3; ++axis) {
        node.low[axis][i] = child.box.min[static_cast<int>(axis)];
        node.high[axis][i] = child.box.max[static_cast<int>(axis)];
      }
      node.lowest_index[i] = child.lowest_index;
      node.child[i] = child.link;
      whole.box.add(child.box);
      whole.lowest_index = std::min(whole.lowest_index, child.lowest_index);
    }
    return whole;
  }

  Scheduler& scheduler_;
  const PointColumns& source_;
  Tree& tree_;
  std::atomic<std::uint32_t> node_count_{0};
};

}  // namespace

void Tree::build(Scheduler& scheduler, const PointColumns& source) {
  const std::size_t count = source.size;
  points.resize(count);
  entries.resize_for_overwrite(count);
  spare_entries.resize_for_overwrite(count);
  std::iota(entries.data(), entries.data() + count, 0);

  // A node with a node below it is full, so even a chain of them uses up seven points at each step.
  // Real data needs a fraction of this, and the rest is never touched.
  nodes.resize_for_overwrite(count / (TreeNode::width - 1) + 1);
  TreeBuilder(scheduler, source, *this).build_node({0, count});
}

}  // namespace throng::detail
