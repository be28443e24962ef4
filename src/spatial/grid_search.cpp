#include "core/highway.hpp"
#include "spatial/grid.hpp"
#include "spatial/reach_filter.hpp"
#include "spatial/searches.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <span>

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
    std::array<std::uint16_t, QueryBlock::max_size> survivors;
    const std::size_t filtered = filter != nullptr ? block_.size / group_size * group_size : 0;
    std::size_t count = filtered != 0 ? apply_filter(*filter, filtered, survivors.data()) : 0;
    for (std::size_t i = filtered; i < block_.size; ++i) survivors[count++] = static_cast<std::uint16_t>(i);

    std::size_t left = 0;
    for (const std::size_t i : std::span(survivors).first(count)) {
      const std::uint32_t hit = block_.hits[i] = search(block_.points[i], block_.radii[i]);
      left += static_cast<std::size_t>(hit == unanswered);
    }
    return left;
  }

 private:
  /// One word of survivor bits.
  static constexpr std::size_t group_size = 64;

  /// Marks the first `count` queries as misses, and lists those that might not be. Returns how many.
  std::size_t apply_filter(const ReachFilter& filter, std::size_t count, std::uint16_t* survivors) const {
    HWY_ALIGN std::array<std::int32_t, QueryBlock::max_size> keys;
    HWY_ALIGN std::array<std::int32_t, QueryBlock::max_size> words;
    find_keys(filter.keys, count, keys.data(), words.data());
    fetch_words(filter.words.data(), count, words.data());

    std::size_t listed = 0;
    for (std::size_t group = 0; group < count; group += group_size) {
      for (std::uint64_t bits = passing(&keys[group], &words[group], &block_.radii[group]); bits != 0;
           bits &= bits - 1) {
        survivors[listed++] = static_cast<std::uint16_t>(group + static_cast<std::size_t>(std::countr_zero(bits)));
      }
    }
    return listed;
  }

  /// `CellLayout::cell`, in each lane.
  static HWY_INLINE Ints cells(Floats coordinates, Floats cells_per_unit) {
    const Floats rounded = hn::Add(hn::Mul(coordinates, cells_per_unit), hn::Set(floats, CellLayout::rounder));
    return hn::BitCast(ints, hn::Max(rounded, hn::Set(floats, CellLayout::lowest)));
  }

  /// The wide key of each query's own cell, and the number of its word in the filter.
  HWY_INLINE void find_keys(CellKeys table, std::size_t count, std::int32_t* keys, std::int32_t* words) const {
    const Floats cells_per_unit = hn::Set(floats, layout_.cells_per_unit);
    const Ints row_stride = hn::Set(ints, static_cast<std::int32_t>(table.row_stride));
    const Ints layer_stride = hn::Set(ints, static_cast<std::int32_t>(table.layer_stride));
    const Ints mask = hn::Set(ints, static_cast<std::int32_t>(table.mask));
    const auto* coordinates = reinterpret_cast<const float*>(block_.points);
    const float* radii = block_.radii;
    auto* hits = reinterpret_cast<std::int32_t*>(block_.hits);
    for (std::size_t i = 0; i < count; i += lanes) {
      std::array<Floats, 3> axes;
      hn::LoadInterleaved3(floats, coordinates + 3 * i, axes[0], axes[1], axes[2]);
      Ints key = hn::Add(cells(axes[U], cells_per_unit), hn::Mul(cells(axes[V], cells_per_unit), row_stride));
      if constexpr (!Flat) key = hn::Add(key, hn::Mul(cells(axes[W], cells_per_unit), layer_stride));
      hn::Store(key, ints, keys + i);
      hn::Store(hn::ShiftRight<5>(hn::And(key, mask)), ints, words + i);

      // All the memory traffic is started here, so that it overlaps.
      hn::StoreU(hn::Set(ints, static_cast<std::int32_t>(no_hit)), ints, hits + i);
      __builtin_prefetch(radii + i);
    }
  }

  /// Replaces each word's number by the word. Plain loads beat a gather, by far on some CPUs,
  /// and `volatile` keeps the compiler from making one of them.
  static HWY_INLINE void fetch_words(const std::uint32_t* table, std::size_t count, volatile std::int32_t* words) {
    for (std::size_t group = 0; group < count; group += group_size) {
#pragma GCC unroll 16
      for (std::size_t i = group; i < group + group_size; ++i) {
        words[i] = static_cast<std::int32_t>(table[static_cast<std::uint32_t>(words[i])]);
      }
    }
  }

  /// A bit for each query of a group whose word has `ReachFilter::marks_of` its key,
  /// or whose radius is more than the filter allows for.
  HWY_INLINE std::uint64_t passing(const std::int32_t* keys, const std::int32_t* words, const float* radii) const {
    const Floats radius_limit = hn::Set(floats, layout_.radius_limit);
    const Ints five_bits = hn::Set(ints, 31);
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < group_size; i += lanes) {
      const Ints key = hn::Load(ints, keys + i);
      const Ints word = hn::Load(ints, words + i);
      const Ints first_mark = hn::Shl(word, hn::And(key, five_bits));
      const Ints second_mark = hn::Shl(word, hn::And(hn::ShiftRight<27>(key), five_bits));
      const Floats spare_radius = hn::Sub(radius_limit, hn::LoadU(floats, radii + i));
      bits |= sign_bits(hn::Or(hn::And(first_mark, second_mark), hn::BitCast(ints, spare_radius))) << i;
    }
    return bits;
  }

  /// A query that is not finite needs no test: its distances are not either, and so exceed any radius served here.
  [[nodiscard]] HWY_INLINE std::uint32_t search(Vec3 query, float radius) const {
    if (!(radius >= 0 && radius <= layout_.radius_limit)) [[unlikely]]
      return radius > 0 ? unanswered : no_hit;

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
