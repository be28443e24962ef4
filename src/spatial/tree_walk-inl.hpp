// Highway includes this once for each SIMD target, hence the toggle in place of an include guard.
#if defined(THRONG_SPATIAL_TREE_WALK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_SPATIAL_TREE_WALK_INL
#undef THRONG_SPATIAL_TREE_WALK_INL
#else
#define THRONG_SPATIAL_TREE_WALK_INL
#endif

#include "spatial/query-inl.hpp"

#include <optional>

HWY_BEFORE_NAMESPACE();
namespace throng::detail::HWY_NAMESPACE {

/// One query's descent through a tree. If `Ordered`, the most promising child comes first.
template <class Query, class Collector, bool Ordered>
class TreeWalk {
 public:
  HWY_INLINE TreeWalk(const Place& place, const Query& query, Collector& collector)
      : tree_(*place.tree),
        points_(place.set.points.view()),
        traits_(place.set.points.traits),
        query_(query),
        collector_(collector) {}

  /// The leaf that last improved the result.
  [[nodiscard]] HWY_INLINE std::optional<TreeLink> best_leaf() const { return best_leaf_; }

  HWY_INLINE void scan(TreeLink leaf) {
    const Score before = collector_.worst();
    collector_.scan_leaf(query_, points_, leaf);
    collector_.settle();
    if (collector_.worst() != before) best_leaf_ = leaf;
  }

  void visit(std::size_t node) {
    if constexpr (Ordered) {
      visit_in_order(node);
    } else {
      visit_all(node);
    }
  }

 private:
  static constexpr std::int32_t child_bits = tree_width - 1;

  HWY_INLINE void visit_all(std::size_t node) {
    std::uint64_t above = 0;
    for (std::size_t child = 0; child < tree_width; child += lanes) {
      const Ints least = query_.least_ranks(tree_, traits_, node, child);
      above |= bits_of(hn::Gt(least, splat(rank_of(collector_.worst())))) << child;
    }
    for (std::uint64_t bits = above ^ 0xFFU; bits != 0; bits &= bits - 1) {
      follow(tree_.nodes[node].child[static_cast<std::size_t>(std::countr_zero(bits))]);
    }
  }

  HWY_INLINE void visit_in_order(std::size_t node) {
    // A child's turn is its least rank, with its number in the lowest three bits.
    HWY_ALIGN PerChild<std::int32_t> ranks;
    HWY_ALIGN PerChild<std::int32_t> turns;
    std::uint64_t above = 0;
    for (std::size_t child = 0; child < tree_width; child += lanes) {
      const Ints least = query_.least_ranks(tree_, traits_, node, child);
      above |= bits_of(hn::Gt(least, splat(rank_of(collector_.worst())))) << child;
      const Ints numbers = hn::Iota(ints, static_cast<std::int32_t>(child));
      hn::Store(least, ints, &ranks[child]);
      hn::Store(hn::Or(hn::AndNot(splat(child_bits), least), numbers), ints, &turns[child]);
    }

    const TreeNode& children = tree_.nodes[node];
    const auto try_child = [&](std::size_t child) HWY_ATTR {
      if (score_of(ranks[child], children.lowest_index[child]) < collector_.worst()) follow(children.child[child]);
    };
    if (const std::uint64_t hopeful = above ^ 0xFFU; (hopeful & (hopeful - 1)) == 0) {
      if (hopeful != 0) try_child(static_cast<std::size_t>(std::countr_zero(hopeful)));
      return;
    }
    for (std::int32_t turn = next_turn(turns, std::numeric_limits<std::int32_t>::min());
         (turn & ~child_bits) <= rank_of(collector_.worst()); turn = next_turn(turns, turn)) {
      try_child(static_cast<std::size_t>(turn & child_bits));
    }
  }

  /// The lowest of `turns` above `previous`.
  static HWY_INLINE std::int32_t next_turn(const PerChild<std::int32_t>& turns, std::int32_t previous) {
    Ints lowest = splat(rejected);
    for (std::size_t child = 0; child < tree_width; child += lanes) {
      const Ints turn = load(&turns[child]);
      lowest = hn::Min(lowest, hn::IfThenElse(hn::Gt(turn, splat(previous)), turn, lowest));
    }
    return hn::GetLane(hn::MinOfLanes(ints, lowest));
  }

  HWY_INLINE void follow(TreeLink link) {
    if (link.is_leaf()) {
      scan(link);
    } else {
      visit(link.node());
    }
  }

  const Tree& tree_;
  PointsView points_;
  Traits traits_;
  const Query& query_;
  Collector& collector_;
  std::optional<TreeLink> best_leaf_;
};

}  // namespace throng::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
