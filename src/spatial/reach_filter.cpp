#include "spatial/reach_filter.hpp"

#include <algorithm>
#include <bit>

namespace throng::detail {
namespace {

/// The fuller the table, the more queries pass for nothing. It takes what the limit of 64 bytes a point leaves,
/// but less once it would outgrow a core's own cache.
std::size_t bit_count(const PointColumns& points) {
  constexpr std::size_t fewest_bits = std::size_t{1} << 15U;
  constexpr std::size_t cache_bits = std::size_t{1} << 21U;
  constexpr std::size_t most_bits = std::size_t{1} << 27U;
  const std::size_t bits_per_point = 136 - (points.traits.radii ? 56U : 0U) - (points.traits.layers ? 56U : 0U);
  const std::size_t wanted = std::min(points.size * bits_per_point, std::max(points.size * 64, cache_bits));
  return std::bit_floor(std::clamp(wanted, fewest_bits, most_bits));
}

/// Marks `count` cells with consecutive keys, which mostly share a word.
inline void mark_row(std::uint32_t first, std::uint32_t count, std::uint32_t mask, std::uint32_t* words) {
  if (count <= 32 - first % 32) [[likely]] {
    words[(first & mask) / 32] |= ReachFilter::marks_of(first, count);
    return;
  }
  for (std::uint32_t key = first; key != first + count; ++key)
    words[(key & mask) / 32] |= ReachFilter::marks_of(key, 1);
}

/// A point is reached from `Side` cells along each axis, unless rounding far from the origin has added some.
template <std::uint32_t Side, bool Flat>
void mark_reach(const PointColumns& points, const CellLayout layout, const CellKeys keys, std::uint32_t* words) {
  std::fill_n(words, keys.mask / 32 + 1, 0);
  const auto mark = [&](std::uint32_t corner, std::uint32_t along, std::uint32_t rows, std::uint32_t layers) {
    for (std::uint32_t w = 0; w < layers; ++w) {
      for (std::uint32_t v = 0; v < rows; ++v) {
        mark_row(corner + keys.wide_key(0, v, w), along, keys.mask, words);
      }
    }
  };
  const auto column = [&](std::size_t n) { return points.axes[static_cast<std::size_t>(layout.axes[n])].data(); };
  const float* us = column(0);
  const float* vs = column(1);
  const float* ws = column(2);
  for (std::size_t i = 0; i < points.size; ++i) {
    const CellRange along = layout.cells_within(layout.reach, us[i]);
    const CellRange rows = layout.cells_within(layout.reach, vs[i]);
    const CellRange layers = Flat ? CellRange{0, 0} : layout.cells_within(layout.reach, ws[i]);
    const std::uint32_t corner = keys.wide_key(along.first, rows.first, layers.first);
    if (std::max({along.count(), rows.count(), layers.count()}) <= Side) [[likely]] {
      mark(corner, Side, Side, Flat ? 1 : Side);
    } else {
      mark(corner, along.count(), rows.count(), layers.count());
    }
  }
}

}  // namespace

void ReachFilter::prepare(const PointColumns& points, const CellLayout& grid_layout) {
  layout = grid_layout;
  const std::size_t bits = bit_count(points);
  keys = CellKeys::for_table(bits, layout.flat);
  refit(words, bits / 32);
}

void ReachFilter::fill(const PointColumns& points, std::size_t queries) {
  if (layout.flat && queries >= 16 * points.size) {
    layout.cells_per_unit *= 2;
    mark_reach<3, true>(points, layout, keys, words.data());
  } else {
    (layout.flat ? mark_reach<2, true> : mark_reach<2, false>)(points, layout, keys, words.data());
  }
}

}  // namespace throng::detail
