// Highway includes this once for each SIMD target, hence the toggle in place of an include guard.
#if defined(THRONG_SPATIAL_GATHERED_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_SPATIAL_GATHERED_INL
#undef THRONG_SPATIAL_GATHERED_INL
#else
#define THRONG_SPATIAL_GATHERED_INL
#endif

#include "spatial/pile-inl.hpp"
#include "spatial/query-inl.hpp"

#include <span>

HWY_BEFORE_NAMESPACE();
namespace throng::detail::HWY_NAMESPACE {

/// Adds `value_of(rank, index)` to a pile for each point from `begin` up to `end` whose rank is at most `ceiling`.
/// There are at most 64 points.
template <class Query, class T, class ValueOf>
HWY_INLINE void gather(const Query& query, const PointsView& points, std::size_t begin, std::size_t end,
                       std::int32_t ceiling, Pile<T>& pile, const ValueOf& value_of) {
  const std::size_t count = end - begin;
  HWY_ALIGN std::array<std::int32_t, 64> ranks;
  std::uint64_t above = 0;
#pragma GCC unroll 1
  for (std::size_t i = 0; i < count; i += lanes) {
    const Ints rank = query.ranks(points, begin + i);
    hn::Store(rank, ints, &ranks[i]);
    above |= bits_of(hn::Gt(rank, splat(ceiling))) << i;
  }
  T* next = pile.room();
  for (std::uint64_t bits = ~above & (~std::uint64_t{0} >> (64 - count)); bits != 0; bits &= bits - 1) {
    const auto i = static_cast<std::size_t>(std::countr_zero(bits));
    *next++ = value_of(ranks[i], points.indices[begin + i]);
  }
  pile.end_at(next);
}

/// Collects every match. See `Closest` for the members of a collector.
class AllMatches {
 public:
  HWY_INLINE AllMatches(std::int32_t ceiling, Pile<std::int32_t>& pile) : ceiling_(ceiling), pile_(pile) {
    pile.clear();
  }

  template <class Query>
  HWY_INLINE void scan(const Query& query, const PointsView& points, std::size_t begin, std::size_t end) {
    for (std::size_t first = begin; first < end; first += 64) {
      gather(query, points, first, std::min(first + 64, end), ceiling_, pile_,
             [](std::int32_t /*rank*/, std::int32_t index) { return index; });
    }
  }

  template <class Query>
  HWY_INLINE void scan_leaf(const Query& query, const PointsView& points, TreeLink leaf) {
    scan(query, points, leaf.begin(), leaf.end());
  }

  static void settle() {}
  [[nodiscard]] static bool full() { return false; }
  [[nodiscard]] HWY_INLINE Score worst() const { return score_of(ceiling_, no_index); }

  /// In ascending order.
  [[nodiscard]] HWY_INLINE std::span<const std::uint32_t> finish() {
    pile_.sort_smallest(pile_.values().size());
    return {reinterpret_cast<const std::uint32_t*>(pile_.values().data()), pile_.values().size()};
  }

 private:
  std::int32_t ceiling_;
  Pile<std::int32_t>& pile_;
};

/// Collects the `k` best scores. It lets more pile up, so that it seldom sorts.
class BestMatches {
 public:
  HWY_INLINE BestMatches(std::int32_t ceiling, std::size_t k, Pile<Score>& pile)
      : worst_(score_of(ceiling, no_index)), k_(k), settle_at_(k), pile_(pile) {
    pile.clear();
  }

  template <class Query>
  HWY_INLINE void scan(const Query& query, const PointsView& points, std::size_t begin, std::size_t end) {
    for (std::size_t first = begin; first < end; first += 64) {
      if (pile_.values().size() >= 2 * k_ + 24) cut();
      gather(query, points, first, std::min(first + 64, end), rank_of(worst_), pile_, score_of);
    }
  }

  template <class Query>
  HWY_INLINE void scan_leaf(const Query& query, const PointsView& points, TreeLink leaf) {
    scan(query, points, leaf.begin(), leaf.end());
  }

  HWY_INLINE void settle() {
    if (pile_.values().size() >= settle_at_) cut();
  }
  [[nodiscard]] HWY_INLINE bool full() const { return pile_.values().size() >= k_; }
  [[nodiscard]] HWY_INLINE Score worst() const { return worst_; }

  /// The best first.
  [[nodiscard]] HWY_INLINE std::span<const Score> finish() {
    if (settle_at_ == k_ || pile_.values().size() > k_) pile_.sort_smallest(k_);
    return pile_.values();
  }

 private:
  HWY_INLINE void cut() {
    pile_.sort_smallest(k_);
    worst_ = pile_.values().back();
    settle_at_ = k_ + k_ / 2 + 1;
  }

  Score worst_;
  std::size_t k_;

  /// Above `k_` once the first `k_` of the pile are sorted.
  std::size_t settle_at_;
  Pile<Score>& pile_;
};

}  // namespace throng::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
