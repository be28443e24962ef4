// Highway includes this once for each SIMD target, hence the toggle in place of an include guard.
#if defined(THRONG_SPATIAL_GRID_WALK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_SPATIAL_GRID_WALK_INL
#undef THRONG_SPATIAL_GRID_WALK_INL
#else
#define THRONG_SPATIAL_GRID_WALK_INL
#endif

#include <throng/spatial/index.hpp>

#include "spatial/cells-inl.hpp"
#include "spatial/grid.hpp"
#include "spatial/grid_need.hpp"
#include "spatial/query-inl.hpp"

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

  /// The points in all the rows.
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
      Ints key = first_cell(layout.axes[0]);
      key = hn::Add(key, hn::Mul(first_cell(layout.axes[1]), splat(keys.row_stride)));
      if constexpr (Rows == 4) key = hn::Add(key, hn::Mul(first_cell(layout.axes[2]), splat(keys.layer_stride)));

      const Flags finite = hn::Lt(hn::Abs(hn::Add(hn::Add(centres.x, centres.y), centres.z)), splat(unlimited));
      key = hn::IfThenElse(hn::And(hn::Lt(widest, splat(2)), hn::RebindMask(ints, finite)), key, splat(keys.mask));
      for (std::uint32_t row = 0; row < Rows; ++row) {
        store(hn::And(hn::Add(key, splat(keys.wide_key(0, row % 2, row / 2))), splat(keys.mask)), &found[row][i]);
      }
    }
  }
};

/// Answers queries from a grid: most from their `NearRows`, and others from a cube of cells of their own size.
/// The grid is flat if `Rows` is 2.
template <class Query, class Search, std::size_t Rows>
class GridWalk {
 public:
  HWY_INLINE GridWalk(const Place& place, Search& search)
      : set_(place.set),
        grid_(*place.grid),
        search_(search),
        usual_count_((Rows == 2 ? 5.3F : 16) * static_cast<float>(enough_to_find(search.batch.wanted))) {}

  /// As `QueryBatch::search`.
  HWY_NOINLINE std::size_t answer(std::span<Located> probes) {
    NearRows<Rows> near(grid_, probes);
    if constexpr (Search::may_overrun) near.even_out(probes.size());
    if (grid_.points.size >= Grid::large) {
      for (const Located& probe : probes) __builtin_prefetch(&search_.batch.radii[probe.id]);
    }
    const PointsView points = grid_.points.view();
    const float limit = grid_.layout.radius_limit;
    const std::size_t sparse = enough_to_find(search_.batch.wanted) * (Rows == 2 ? 3 : 1);
    std::size_t left = 0;
    for (std::size_t i = 0; i < probes.size(); ++i) {
      const Located& probe = probes[i];
      const Query query(search_.batch, probe);
      if (!query.valid()) continue;
      const float extent = query.shape.extent();
      const std::size_t count = near.counts[i];
      float searched = -1;
      if (count <= search_.crowded() && (extent <= limit || (Search::widens && count >= sparse))) [[likely]] {
        searched = Search::follows_density ? std::min(limit, 1.08F * guess_distance(count)) : limit;
        auto collector = search_.collector(query.ceiling(searched, set_));
        query.scan_giants(set_, collector);
#pragma GCC unroll 4
        for (std::size_t row = 0; row < Rows; ++row)
          collector.scan(query, points, near.begins[row][i], near.ends[row][i]);
        collector.settle();
        if (extent <= searched || collector.full()) [[likely]] {
          search_.deliver(probe.id, collector);
          continue;
        }
      }
      if (!answer_unusual(probe, count, searched)) probes[left++] = probe;
    }
    return left;
  }

 private:
  [[nodiscard]] float widened(float distance) const { return 1.4F * distance + 0.1F / grid_.layout.cells_per_unit; }

  /// How far a query that widens should look, given the points in its near cells.
  [[nodiscard]] HWY_INLINE float guess_distance(std::size_t count) const {
    const float limit = grid_.layout.radius_limit;
    if (count > max_indexed_points) return limit;

    // Two square roots stand in for a cube root.
    const float root = std::sqrt(usual_count_ / static_cast<float>(count + 1));
    return limit * (Rows == 2 ? root : 0.7F * std::sqrt(root) + 0.3F * root);
  }

  /// Returns false if the grid would be slow for this query. `searched` is negative if it has not looked yet.
  HWY_NOINLINE bool answer_unusual(const Located& probe, std::size_t count, float searched) {
    if (!is_finite(probe.position())) return true;
    if (count > search_.crowded() && count <= max_indexed_points) return false;
    const Query query(search_.batch, probe);
    const float extent = query.shape.extent();
    float step = extent;
    if constexpr (Search::widens) {
      // Points on a line or a surface look scarcer than they are, so the guess is capped if the near cells held some.
      step = searched >= 0 ? std::clamp(guess_distance(count), widened(searched), 1.2F * widened(searched))
                           : guess_distance(count);
    }
#pragma GCC unroll 1
    for (int attempt = 0; attempt < 3; ++attempt, step = widened(step)) {
      const float distance = std::min(step, extent);
      if (distance > largest_grid_radius) return false;
      auto collector = search_.collector(query.ceiling(distance, set_));
      if (!scan_cube(query, probe.position(), reach_of(distance + set_.largest_radius), collector)) return false;
      query.scan_giants(set_, collector);
      collector.settle();
      if (distance == extent || collector.full()) {
        search_.deliver(probe.id, collector);
        return true;
      }
    }
    return false;
  }

  /// Gives up, and returns false, if the cube holds too many cells or points.
  template <class Collector>
  HWY_INLINE bool scan_cube(const Query& query, Vec3 centre, float reach, Collector& collector) const {
    const CellLayout& layout = grid_.layout;
    const CellRange along = layout.cells_within(reach, centre[layout.axes[0]]);
    const CellRange rows = layout.cells_within(reach, centre[layout.axes[1]]);
    const CellRange layers = Rows == 2 ? CellRange{0, 0} : layout.cells_within(reach, centre[layout.axes[2]]);
    constexpr std::uint32_t widest = Rows == 2 || !Search::widens ? CellKeys::distinct_side : 4;
    if (std::max({along.count(), rows.count(), layers.count()}) > widest) return false;

    const PointsView points = grid_.points.view();
    std::size_t count = 0;
    for (std::uint32_t w = layers.first; w <= layers.last; ++w) {
      for (std::uint32_t v = rows.first; v <= rows.last; ++v) {
        // A row that wraps around the table is two runs.
        for (std::uint32_t u = along.first; u <= along.last;) {
          const std::uint32_t key = grid_.keys.key(u, v, w);
          const std::uint32_t cell_count = std::min(along.last - u, grid_.keys.mask - key) + 1;
          const std::uint32_t begin = grid_.starts[key];
          const std::uint32_t end = grid_.starts[key + cell_count];
          count += end - begin;
          if (count > search_.crowded()) return false;
          collector.scan(query, points, begin, end);
          u += cell_count;
        }
      }
    }
    return true;
  }

  const PointSet& set_;
  const Grid& grid_;
  Search& search_;

  /// The points in the near cells of a query that widens, where the grid fits their density.
  float usual_count_;
};

}  // namespace throng::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
