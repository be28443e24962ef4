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
///
/// Unless ranks can be negative or rejected, scores order as doubles do, whose minimum is a single instruction.
template <bool AsDoubles>
class Closest {
 public:
  using Tag = hn::CappedTag<Score, (lanes + 1) / 2>;
  using Scores = hn::Vec<Tag>;
  static constexpr Tag tag{};

  /// Keeps a score from being a denormal double, which a thread may be set to flush to zero.
  static constexpr Score bias = AsDoubles ? Score{1} << 52U : 0;

  HWY_INLINE explicit Closest(std::int32_t ceiling)
      : best_(score_of(ceiling, no_index)), least_(hn::Set(tag, best_ + bias)) {}

  /// Looks at whole vectors, and at one at least. A further point is a true match or none, so it does no harm.
  template <class Query>
  HWY_INLINE void scan(const Query& query, const PointsView& points, std::size_t begin, std::size_t end) {
    std::size_t place = begin;
    do {
      least_ = lesser(least_, least_of_pairs(query.ranks(points, place), load(points.indices + place)));
      place += lanes;
    } while (place < end);
  }

  /// The same length for every leaf, so that the loop has no branch.
  template <class Query>
  HWY_INLINE void scan_leaf(const Query& query, const PointsView& points, TreeLink leaf) {
    scan(query, points, leaf.begin(), leaf.begin() + TreeLink::leaf_size);
  }

  HWY_INLINE void settle() {
    if constexpr (AsDoubles) {
      best_ = hn::GetLane(hn::BitCast(tag, hn::MinOfLanes(doubles, hn::BitCast(doubles, least_)))) - bias;
    } else {
      best_ = hn::GetLane(hn::MinOfLanes(tag, least_));
    }
  }

  [[nodiscard]] HWY_INLINE bool full() const { return index_of(best_) != no_index; }
  [[nodiscard]] HWY_INLINE Score worst() const { return best_; }
  [[nodiscard]] HWY_INLINE std::uint32_t hit() const { return full() ? static_cast<std::uint32_t>(best_) : no_hit; }

  /// Half as many scores as there are lanes, with the bias. Each is the better of two points of one group of four.
  static HWY_INLINE Scores least_of_pairs(Ints ranks, Ints indices) {
    const Ints biased = hn::Add(ranks, splat(rank_of(bias)));
#if HWY_TARGET == HWY_SCALAR
    return hn::Set(tag, score_of(hn::GetLane(biased), hn::GetLane(indices)));
#else
    return lesser(hn::BitCast(tag, hn::InterleaveLower(ints, indices, biased)),
                  hn::BitCast(tag, hn::InterleaveUpper(ints, indices, biased)));
#endif
  }

  static HWY_INLINE Scores lesser(Scores a, Scores b) {
    if constexpr (AsDoubles) return hn::BitCast(tag, hn::Min(hn::BitCast(doubles, a), hn::BitCast(doubles, b)));
    return hn::Min(a, b);
  }

 private:
  static constexpr hn::Rebind<double, Tag> doubles{};

  Score best_;
  Scores least_;
};

}  // namespace throng::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
