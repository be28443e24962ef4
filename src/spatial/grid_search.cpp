#include "core/highway.hpp"
#include "spatial/grid.hpp"
#include "spatial/reach_filter.hpp"
#include "spatial/searches.hpp"

#include <algorithm>
#include <array>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "spatial/grid_search.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "spatial/closest-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace throng::detail::HWY_NAMESPACE {
namespace {

/// Beyond this many points in one row of cells, a tree is quicker.
constexpr std::uint32_t crowded = 256;

/// Answers queries from a grid whose axes are x, y and z in the order U, V, W. A flat grid ignores W.
template <int U, int V, int W, bool Flat>
class GridSearch {
 public:
  GridSearch(const Grid& grid, const QueryBlock& block) : grid_(grid), layout_(grid.layout), block_(block) {}

  std::size_t run(const ReachFilter* filter) {
    const std::size_t filtered = filter != nullptr ? block_.size / group_size * group_size : 0;
    if (filtered != 0) answer_survivors(*filter, filtered);
    for (std::size_t i = filtered; i < block_.size; ++i) answer(i);
    return unanswered_;
  }

 private:
  /// One word of survivor bits.
  static constexpr std::size_t group_size = 64;

  /// Rejects most of the first `count` queries with the filter, and answers the rest.
  void answer_survivors(const ReachFilter& filter, std::size_t count) {
    HWY_ALIGN std::array<std::int32_t, QueryBlock::max_size> keys;
    find_keys(filter.keys, count, keys.data());
    std::array<std::uint64_t, QueryBlock::max_size / group_size> survivors;
    for (std::size_t group = 0; group < count / group_size; ++group) {
      survivors[group] = survivors_in_group(filter, &keys[group * group_size], &block_.radii[group * group_size]);
    }
    std::fill_n(block_.hits, count, no_hit);
    for (std::size_t group = 0; group < count / group_size; ++group) {
      for (std::uint64_t bits = survivors[group]; bits != 0; bits &= bits - 1) {
        answer(group * group_size + static_cast<std::size_t>(std::countr_zero(bits)));
      }
    }
  }

  /// `CellLayout::cell`, in each lane.
  static HWY_INLINE Ints cells(Floats coordinates, Floats cells_per_unit) {
    const Floats rounded = hn::Add(hn::Mul(coordinates, cells_per_unit), hn::Set(floats, CellLayout::rounder));
    return hn::BitCast(ints, hn::Max(rounded, hn::Set(floats, CellLayout::lowest)));
  }

  /// `CellKeys::key` of each query's own cell.
  void find_keys(CellKeys table, std::size_t count, std::int32_t* HWY_RESTRICT keys) const {
    const Floats cells_per_unit = hn::Set(floats, layout_.cells_per_unit);
    const Ints row_stride = hn::Set(ints, static_cast<std::int32_t>(table.row_stride));
    const Ints layer_stride = hn::Set(ints, static_cast<std::int32_t>(table.layer_stride));
    const Ints mask = hn::Set(ints, static_cast<std::int32_t>(table.mask));
    const auto* coordinates = reinterpret_cast<const float*>(block_.points);
    for (std::size_t i = 0; i < count; i += lanes) {
      std::array<Floats, 3> axes;
      hn::LoadInterleaved3(floats, coordinates + 3 * i, axes[0], axes[1], axes[2]);
      Ints key = hn::Add(cells(axes[U], cells_per_unit), hn::Mul(cells(axes[V], cells_per_unit), row_stride));
      if constexpr (!Flat) key = hn::Add(key, hn::Mul(cells(axes[W], cells_per_unit), layer_stride));
      hn::Store(hn::And(key, mask), ints, keys + i);
    }
  }

  /// A query survives if its cell's bit is set, or if its radius is more than the filter allows for.
  std::uint64_t survivors_in_group(const ReachFilter& filter, const std::int32_t* keys, const float* radii) const {
    const auto* words = reinterpret_cast<const std::int32_t*>(filter.words.data());
    const Floats radius_limit = hn::Set(floats, layout_.radius_limit);
    std::uint64_t survivors = 0;
    for (std::size_t i = 0; i < group_size; i += lanes) {
      const Ints key = hn::Load(ints, keys + i);
      const Ints word = hn::GatherIndex(ints, words, hn::ShiftRight<5>(key));
      const Ints bit_on_top = hn::Shl(word, hn::AndNot(key, hn::Set(ints, 31)));
      const auto marked = hn::RebindMask(floats, hn::Lt(bit_on_top, hn::Zero(ints)));
      std::array<std::uint8_t, 8> bits;
      hn::StoreMaskBits(floats, hn::Or(marked, hn::Gt(hn::LoadU(floats, radii + i), radius_limit)), bits.data());
      survivors |= std::uint64_t{bits[0]} << i;
    }
    return survivors;
  }

  HWY_INLINE void answer(std::size_t i) {
    const std::uint32_t hit = search(block_.points[i], block_.radii[i]);
    block_.hits[i] = hit;
    unanswered_ += static_cast<std::size_t>(hit == unanswered);
  }

  [[nodiscard]] HWY_INLINE std::uint32_t search(Vec3 query, float radius) const {
    if (!can_match(query, radius)) return no_hit;
    if (radius > layout_.radius_limit) return unanswered;

    const CellRange along = layout_.cells_near(query[U]);
    const CellRange rows = layout_.cells_near(query[V]);
    const CellRange layers = Flat ? CellRange{0, 0} : layout_.cells_near(query[W]);
    Closest closest(query, {radius * radius, no_index});
    for (std::uint32_t w = layers.first; w <= layers.last; ++w) {
      for (std::uint32_t v = rows.first; v <= rows.last; ++v) {
        const std::uint32_t first = grid_.keys.key(along.first, v, w);
        const std::uint32_t last = grid_.keys.key(along.last, v, w);
        const bool scanned = first <= last ? scan_keys(closest, first, last)
                                           : scan_keys(closest, first, grid_.keys.mask) && scan_keys(closest, 0, last);
        if (!scanned) return unanswered;
      }
    }
    return closest.best().hit();
  }

  /// Returns false, without looking, if the cells are crowded.
  HWY_INLINE bool scan_keys(Closest& closest, std::size_t first, std::size_t last) const {
    const std::uint32_t begin = grid_.starts[first];
    const std::uint32_t end = grid_.starts[last + 1];
    if (end - begin > crowded) return false;
    closest.scan(grid_.points, begin, end);
    return true;
  }

  const Grid& grid_;
  const CellLayout layout_;
  const QueryBlock block_;
  std::size_t unanswered_ = 0;
};

}  // namespace

std::size_t search_grid(const Grid& grid, const ReachFilter* filter, const QueryBlock& block) {
  if (!grid.layout.flat) return GridSearch<0, 1, 2, false>(grid, block).run(filter);
  if (grid.layout.axes[2] == 0) return GridSearch<1, 2, 0, true>(grid, block).run(filter);
  if (grid.layout.axes[2] == 1) return GridSearch<0, 2, 1, true>(grid, block).run(filter);
  return GridSearch<0, 1, 2, true>(grid, block).run(filter);
}

}  // namespace throng::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace throng::detail {

HWY_EXPORT(search_grid);

std::size_t search_grid(const Grid& grid, const ReachFilter* filter, const QueryBlock& block) {
  return HWY_DYNAMIC_DISPATCH(search_grid)(grid, filter, block);
}

}  // namespace throng::detail
#endif
