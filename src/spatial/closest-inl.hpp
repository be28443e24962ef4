// Highway includes this once for each SIMD target, hence the toggle in place of an include guard.
#if defined(THRONG_SPATIAL_CLOSEST_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_SPATIAL_CLOSEST_INL
#undef THRONG_SPATIAL_CLOSEST_INL
#else
#define THRONG_SPATIAL_CLOSEST_INL
#endif

#include "spatial/query-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace throng::detail::HWY_NAMESPACE {

/// Collects the point with the best score, and keeps a candidate in each lane.
///
/// Like every collector, it takes only ranks up to a ceiling, and has these members:
/// - `scan(query, points, begin, end)`, and `scan_leaf(query, points, leaf)`;
/// - `settle()`, which brings the next two up to date;
/// - `full()`: whether it has all the points that it wants;
/// - `worst()`: a point must score below this to be taken.
class Closest {
 public:
  HWY_INLINE explicit Closest(std::int32_t ceiling)
      : rank_(splat(ceiling)), index_(splat(no_index)), best_(score_of(ceiling, no_index)) {}

  /// Looks at whole vectors, and at one at least. A further point is a true match or none, so it does no harm.
  template <class Query>
  HWY_INLINE void scan(const Query& query, const PointsView& points, std::size_t begin, std::size_t end) {
    std::size_t place = begin;
    do {
      const Ints rank = query.ranks(points, place);
      const Ints index = load(points.indices + place);

      // A lower index takes one off the rank, and so wins a tie.
      const auto better = hn::Lt(hn::Add(rank, hn::VecFromMask(ints, hn::Lt(index, index_))), rank_);
      index_ = hn::IfThenElse(better, index, index_);
      rank_ = hn::Min(rank, rank_);
      place += lanes;
    } while (place < end);
  }

  /// The same length for every leaf, so that the loop has no branch.
  template <class Query>
  HWY_INLINE void scan_leaf(const Query& query, const PointsView& points, TreeLink leaf) {
    scan(query, points, leaf.begin(), leaf.begin() + TreeLink::leaf_size);
  }

  HWY_INLINE void settle() {
    const Ints least = hn::MinOfLanes(ints, rank_);
    const Ints tied = hn::IfThenElse(hn::Eq(rank_, least), index_, splat(no_index));
    best_ = score_of(hn::GetLane(least), hn::GetLane(hn::MinOfLanes(ints, tied)));
  }

  [[nodiscard]] HWY_INLINE bool full() const { return index_of(best_) != no_index; }
  [[nodiscard]] HWY_INLINE Score worst() const { return best_; }
  [[nodiscard]] HWY_INLINE std::uint32_t hit() const { return full() ? static_cast<std::uint32_t>(best_) : no_hit; }

 private:
  Ints rank_;
  Ints index_;
  Score best_;
};

}  // namespace throng::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
