#include "core/highway.hpp"
#include "spatial/searches.hpp"
#include "spatial/tree.hpp"

#include <array>
#include <bit>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "spatial/tree_search.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "spatial/closest-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace throng::detail::HWY_NAMESPACE {
namespace {

/// One query's descent through a tree, nearest child first.
///
/// The distance to a box is rounded in the same steps as that to a point, and rounding keeps order. So it never
/// exceeds the distance to a point inside, and pruning by it is exact.
class TreeSearch {
 public:
  TreeSearch(const Tree& tree, Vec3 query, float radius)
      : tree_(tree), query_(query), best_{radius * radius, no_index} {}

  std::uint32_t run() {
    visit(tree_.nodes[0]);
    return best_.hit();
  }

 private:
  static constexpr std::int32_t child_bits = TreeNode::width - 1;
  static constexpr std::int32_t no_turn = std::numeric_limits<std::int32_t>::max();

  [[nodiscard]] HWY_INLINE Floats gap(const TreeNode& node, std::size_t axis, std::size_t child) const {
    const Floats query = hn::Set(floats, query_[static_cast<int>(axis)]);
    const Floats below = hn::Sub(hn::Load(floats, &node.low[axis][child]), query);
    const Floats above = hn::Sub(query, hn::Load(floats, &node.high[axis][child]));
    return hn::Max(hn::Max(below, above), hn::Zero(floats));
  }

  /// The lowest of `turns` above `previous`.
  static HWY_INLINE std::int32_t next_turn(const TreeNode::PerChild<std::int32_t>& turns, std::int32_t previous) {
    Ints lowest = hn::Set(ints, no_turn);
    for (std::size_t child = 0; child < TreeNode::width; child += lanes) {
      const Ints turn = hn::LoadU(ints, &turns[child]);
      lowest = hn::Min(lowest, hn::IfThenElse(hn::Gt(turn, hn::Set(ints, previous)), turn, lowest));
    }
    return hn::GetLane(hn::MinOfLanes(ints, lowest));
  }

  void visit(const TreeNode& node) {
    // A child's turn is the bits of its distance, which order as integers do, with its number in the lowest three.
    TreeNode::PerChild<float> distances;
    TreeNode::PerChild<std::int32_t> turns;
    for (std::size_t child = 0; child < TreeNode::width; child += lanes) {
      const Floats distance = length_squared(gap(node, 0, child), gap(node, 1, child), gap(node, 2, child));
      const Ints coarse = hn::AndNot(hn::Set(ints, child_bits), hn::BitCast(ints, distance));
      hn::StoreU(distance, floats, &distances[child]);
      hn::StoreU(hn::Or(coarse, hn::Iota(ints, static_cast<std::int32_t>(child))), ints, &turns[child]);
    }

    for (std::int32_t turn = next_turn(turns, -1);
         (turn & ~child_bits) <= std::bit_cast<std::int32_t>(best_.distance_squared); turn = next_turn(turns, turn)) {
      const auto child = static_cast<std::size_t>(turn & child_bits);
      const bool could_win = distances[child] < best_.distance_squared ||
                             (distances[child] == best_.distance_squared && node.lowest_index[child] < best_.index);
      if (!could_win) continue;
      if (const std::uint32_t link = node.child[child]; (link & TreeNode::leaf_bit) != 0) {
        scan_leaf(link & ~TreeNode::leaf_bit);
      } else {
        visit(tree_.nodes[link]);
      }
    }
  }

  HWY_INLINE void scan_leaf(std::size_t first) {
    Closest closest(query_, best_);
    closest.scan(tree_.points, first, first + Tree::leaf_size);
    best_ = closest.best();
  }

  const Tree& tree_;
  Vec3 query_;
  Match best_;
};

}  // namespace

void search_tree(const Tree& tree, const QueryBlock& block) {
  for (std::size_t i = 0; i < block.size; ++i) {
    if (block.hits[i] != unanswered) continue;
    const bool valid = can_match(block.points[i], block.radii[i]);
    block.hits[i] = valid ? TreeSearch(tree, block.points[i], block.radii[i]).run() : no_hit;
  }
}

void search_every_point(const PointColumns& points, const QueryBlock& block) {
  for (std::size_t i = 0; i < block.size; ++i) {
    if (block.hits[i] != unanswered) continue;
    Closest closest(block.points[i], {block.radii[i] * block.radii[i], no_index});
    closest.scan(points, 0, points.size);
    block.hits[i] = can_match(block.points[i], block.radii[i]) ? closest.best().hit() : no_hit;
  }
}

}  // namespace throng::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace throng::detail {

HWY_EXPORT(search_tree);
HWY_EXPORT(search_every_point);

void search_tree(const Tree& tree, const QueryBlock& block) { HWY_DYNAMIC_DISPATCH(search_tree)(tree, block); }

void search_every_point(const PointColumns& points, const QueryBlock& block) {
  HWY_DYNAMIC_DISPATCH(search_every_point)(points, block);
}

}  // namespace throng::detail
#endif
