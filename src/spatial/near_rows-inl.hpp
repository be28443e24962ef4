// Highway includes this once for each SIMD target, hence the toggle in place of an include guard.
#if defined(THRONG_SPATIAL_NEAR_ROWS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_SPATIAL_NEAR_ROWS_INL
#undef THRONG_SPATIAL_NEAR_ROWS_INL
#else
#define THRONG_SPATIAL_NEAR_ROWS_INL
#endif

#include "spatial/batch.hpp"
#include "spatial/cells-inl.hpp"
#include "spatial/grid.hpp"

#include <algorithm>
#include <array>
#include <span>

HWY_BEFORE_NAMESPACE();
namespace throng::detail::HWY_NAMESPACE {

using PerProbe = std::array<std::uint32_t, QueryBatch::max_probes>;

/// For each probe of a block, the runs of points in the two cells around it along each axis.
/// They are found ahead of the search, so that their loads overlap and no branch waits for them.
template <std::size_t Rows>
class NearRows {
 public:
  HWY_NOINLINE NearRows(const Grid& grid, std::span<const Located> probes) {
    HWY_ALIGN std::array<PerProbe, Rows> keys;
    find_keys(grid, probes, keys);
    const std::uint32_t* starts = grid.starts.data();
    for (std::size_t i = 0; i < probes.size(); ++i) {
      for (std::size_t row = 0; row < Rows; ++row) {
        const std::uint32_t* start = starts + keys[row][i];
        begins[row][i] = start[0];
        ends[row][i] = start[2];
      }
    }
    for (std::size_t i = 0; i < probes.size(); i += lanes) {
      Ints count = hn::Zero(ints);
      for (std::size_t row = 0; row < Rows; ++row)
        count = hn::Add(count, hn::Sub(load(&ends[row][i]), load(&begins[row][i])));
      store(count, &counts[i]);
    }
    if (grid.points.size >= Grid::large) prefetch(grid.points, probes.size());
  }

  /// If many rows are longer than eight points, makes all at least sixteen, so that the loop over one is predictable.
  HWY_INLINE void even_out(std::size_t size) {
    std::uint32_t long_ones = 0;
    for (std::size_t i = 0; i < size; ++i) long_ones += ends[0][i] - begins[0][i] > 8 ? 1U : 0U;
    if (long_ones < size / 4) return;
    for (std::size_t row = 0; row < Rows; ++row) {
      for (std::size_t i = 0; i < size; i += lanes) {
        store(hn::Max(load(&ends[row][i]), hn::Add(load(&begins[row][i]), splat(16))), &ends[row][i]);
      }
    }
  }

  std::array<PerProbe, Rows> begins;
  std::array<PerProbe, Rows> ends;

  /// The points in all the rows, or more than an index can hold if the rows are not to be used.
  PerProbe counts;

 private:
  /// Probes that were sorted by part share a short stretch of points, which is then fetched in one sweep.
  void prefetch(const PointColumns& points, std::size_t count) const {
    for (std::size_t row = 0; row < Rows; ++row) {
      std::uint32_t first = begins[row][0];
      std::uint32_t last = first;
      for (std::size_t i = 0; i < count; ++i) {
        first = std::min(first, begins[row][i]);
        last = std::max(last, begins[row][i]);
      }
      if (last - first > 8 * count) continue;
      for (std::size_t place = first; place <= last; place += cache_line / sizeof(float)) {
        for (const Buffer<float>& axis : points.axes) __builtin_prefetch(&axis[place]);
        __builtin_prefetch(&points.indices[place]);
      }
    }
  }

  /// The key of each row's first cell. A probe that needs more cells, or may not be finite, is made to look crowded.
  static HWY_INLINE void find_keys(const Grid& grid, std::span<const Located> probes,
                                   std::array<PerProbe, Rows>& found) {
    constexpr bool flat = Rows == 2;
    const CellLayout layout = grid.layout;
    const CellKeys keys = grid.keys;
    for (std::size_t i = 0; i < probes.size(); i += lanes) {
      const Vectors centres = load(&probes[i]);
      Ints widest = hn::Zero(ints);
      const auto first_cell = [&](int axis) HWY_ATTR {
        const Floats centre = along_axis(centres, axis);
        const Ints first = cells(hn::Sub(centre, splat(layout.reach)), splat(layout.cells_per_unit));
        const Ints last = cells(hn::Add(centre, splat(layout.reach)), splat(layout.cells_per_unit));
        widest = hn::Max(widest, hn::Sub(last, first));
        return first;
      };
      const Ints u = first_cell(layout.axes[0]);
      const Ints v = first_cell(layout.axes[1]);
      Ints key = wide_keys<flat>(keys, u, v, flat ? v : first_cell(layout.axes[2]));

      const Flags finite = hn::Lt(hn::Abs(hn::Add(hn::Add(centres.x, centres.y), centres.z)), splat(unlimited));
      key = hn::IfThenElse(hn::And(hn::Lt(widest, splat(2)), hn::RebindMask(ints, finite)), key, splat(keys.mask));
      for (std::uint32_t row = 0; row < Rows; ++row) {
        store(hn::And(hn::Add(key, splat(keys.wide_key(0, row % 2, row / 2))), splat(keys.mask)), &found[row][i]);
      }
    }
  }
};

}  // namespace throng::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
