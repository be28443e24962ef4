#include "spatial/reach_filter.hpp"

#include <algorithm>
#include <bit>

namespace throng::detail {
namespace {

/// The fuller the table, the more queries pass for nothing. It is sparse, but less so once it would outgrow a
/// core's own cache.
std::size_t bit_count(std::size_t cells) {
  constexpr std::size_t fewest_bits = std::size_t{1} << 12U;
  constexpr std::size_t cache_bits = std::size_t{1} << 21U;
  constexpr std::size_t most_bits = std::size_t{1} << 27U;
  const std::size_t wanted = std::max(std::min(cells * 64, cache_bits), cells * 8);
  return std::bit_ceil(std::clamp(wanted, fewest_bits, most_bits));
}

template <bool Flat>
void mark_reach(const PointColumns& points, const CellLayout layout, const CellKeys keys, std::uint32_t* words) {
  const auto mark = [&](std::uint32_t u, std::uint32_t v, std::uint32_t w) {
    const std::uint32_t wide_key = keys.wide_key(u, v, w);
    words[(wide_key & keys.mask) / 32] |= ReachFilter::marks_of(wide_key);
  };
  const float* us = points.axes[layout.axes[0]].data();
  const float* vs = points.axes[layout.axes[1]].data();
  const float* ws = points.axes[layout.axes[2]].data();
  for (std::size_t i = 0; i < points.size; ++i) {
    const CellRange along = layout.cells_near(us[i]);
    const CellRange rows = layout.cells_near(vs[i]);
    const CellRange layers = Flat ? CellRange{0, 0} : layout.cells_near(ws[i]);
    for (std::uint32_t w = layers.first; w <= layers.last; ++w) {
      // The corners are all the cells, unless rounding far from the origin has widened a range.
      mark(along.first, rows.first, w);
      mark(along.last, rows.first, w);
      mark(along.first, rows.last, w);
      mark(along.last, rows.last, w);
      if (along.last - along.first <= 1 && rows.last - rows.first <= 1) [[likely]]
        continue;
      for (std::uint32_t v = rows.first; v <= rows.last; ++v) {
        for (std::uint32_t u = along.first; u <= along.last; ++u) mark(u, v, w);
      }
    }
  }
}

}  // namespace

void ReachFilter::build(const PointColumns& points, const CellLayout& layout) {
  const std::size_t bits = bit_count(points.size * (layout.flat ? 4 : 8));
  keys = CellKeys::for_table(bits, layout.flat);
  words.clear();
  words.resize(bits / 32);
  (layout.flat ? mark_reach<true> : mark_reach<false>)(points, layout, keys, words.data());
}

}  // namespace throng::detail
