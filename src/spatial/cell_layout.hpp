#pragma once

#include "spatial/point_set.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace throng::detail {

/// The cells from `first` to `last`, inclusive.
struct CellRange {
  std::uint32_t first;
  std::uint32_t last;

  [[nodiscard]] std::uint32_t count() const { return last - first + 1; }
};

/// Cuts space into cubes about twice as wide as a query's reach, so that a query touches two along each axis.
/// It has no bounds, so outliers cost nothing.
///
/// Exactness rests on one fact: `cell` never decreases as its argument grows. Whatever the rounding, a coordinate
/// between two others then lies in a cell between theirs.
struct CellLayout {
  /// Adding this rounds a float to a whole number, and leaves the number in the float's low bits.
  /// Its own low bits keep the origin, where points often gather, away from the end of the table.
  static constexpr float rounder = 0x1.8p23F + 1237;

  /// Below this the bits would no longer count whole numbers. All beyond it, and NaN, share the lowest cell.
  static constexpr float lowest = 0x1p23F;

  /// Chooses the cells' size and axes from a sample of the points. No radius is above `largest_grid_radius`.
  static CellLayout fit(const PointSet& set, float radius);

  [[nodiscard]] std::uint32_t cell(float coordinate) const {
    return std::bit_cast<std::uint32_t>(std::max(lowest, coordinate * cells_per_unit + rounder));
  }

  [[nodiscard]] CellRange cells_within(float distance, float coordinate) const {
    return {cell(coordinate - distance), cell(coordinate + distance)};
  }

  /// The largest query that touches only two cells along an axis, unless rounding far from the origin adds some.
  float radius_limit = 0;

  /// How far from such a query the centre of a match can be.
  float reach = 0;
  float cells_per_unit = 0;

  /// Whether that limit is where most queries find enough, rather than where they end.
  bool by_density = false;

  /// Flat data ignores its thin axis, which then comes last in `axes`.
  bool flat = false;
  std::array<int, 3> axes{0, 1, 2};
};

/// Wraps the endless cells around a table. Cells that are neighbours along the first axis get consecutive keys.
struct CellKeys {
  /// In a table of at least this size, the cells of a cube of `distinct_side` all have different keys.
  static constexpr std::size_t smallest_table = 4096;
  static constexpr std::uint32_t distinct_side = 8;

  /// `size` is a power of two.
  static CellKeys for_table(std::size_t size, bool flat);

  /// The key of the cell (u, v, w), along the layout's axes.
  [[nodiscard]] std::uint32_t key(std::uint32_t u, std::uint32_t v, std::uint32_t w) const {
    return wide_key(u, v, w) & mask;
  }

  /// The key, with bits above it that mostly differ between cells of equal keys.
  [[nodiscard]] std::uint32_t wide_key(std::uint32_t u, std::uint32_t v, std::uint32_t w) const {
    return u + v * row_stride + w * layer_stride;
  }

  std::uint32_t row_stride = 0;

  /// 0 for flat data.
  std::uint32_t layer_stride = 0;
  std::uint32_t mask = 0;
};

}  // namespace throng::detail
