// Highway includes this once for each SIMD target, hence the toggle in place of an include guard.
#if defined(THRONG_SPATIAL_GRID_WALK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_SPATIAL_GRID_WALK_INL
#undef THRONG_SPATIAL_GRID_WALK_INL
#else
#define THRONG_SPATIAL_GRID_WALK_INL
#endif

#include "spatial/cells-inl.hpp"
#include "spatial/grid.hpp"
#include "spatial/query-inl.hpp"

#include <span>

HWY_BEFORE_NAMESPACE();
namespace throng::detail::HWY_NAMESPACE {

/// For each probe of a block, the runs of points in the two cells around it along each axis.
/// They are found ahead of the search, so that their loads overlap and no branch waits for them.
template <std::size_t Rows>
class NearRows {
 public:
  struct Row {
    std::uint32_t begin;
    std::uint32_t end;
  };

  HWY_NOINLINE NearRows(const Grid& grid, std::span<const Located> probes) {
    HWY_ALIGN std::array<std::int32_t, QueryBatch::max_probes> corners;
    find_corners(grid, probes, corners.data());
    const CellKeys keys = grid.keys;
    const std::uint32_t* starts = grid.starts.data();
    for (std::size_t i = 0; i < probes.size(); ++i) {
      for (std::uint32_t row = 0; row < Rows; ++row) {
        const std::size_t key = keys.key(static_cast<std::uint32_t>(corners[i]), row % 2, row / 2);
        rows_[i][row] = {starts[key], starts[key + 2]};
      }
    }
  }

  [[nodiscard]] HWY_INLINE const std::array<Row, Rows>& of(std::size_t probe) const { return rows_[probe]; }

  [[nodiscard]] HWY_INLINE std::size_t point_count(std::size_t probe) const {
    std::uint32_t count = 0;
    for (const Row row : rows_[probe]) count += row.end - row.begin;
    return count;
  }

 private:
  /// The key of each probe's lowest cell or, if it needs more than two along an axis, the one that looks crowded.
  static HWY_INLINE void find_corners(const Grid& grid, std::span<const Located> probes, std::int32_t* corners) {
    const CellLayout layout = grid.layout;
    const CellKeys keys = grid.keys;
    for (std::size_t i = 0; i < probes.size(); i += lanes) {
      Vectors centres;
      Floats ids;
      hn::LoadInterleaved4(floats, &probes[i].position.x, centres.x, centres.y, centres.z, ids);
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
      hn::Store(hn::IfThenElse(hn::Gt(widest, splat(1)), splat(keys.mask), key), ints, corners + i);
    }
  }

  std::array<std::array<Row, Rows>, QueryBatch::max_probes> rows_;
};

/// Answers queries from a grid: most from their `NearRows`, and others from a wider cube of cells.
template <class Query, class Search>
class GridWalk {
 public:
  HWY_INLINE GridWalk(const Place& place, Search& search) : set_(place.set), grid_(*place.grid), search_(search) {}

  /// As `QueryBatch::search`.
  template <std::size_t Rows>
  HWY_NOINLINE std::size_t answer(std::span<Located> probes) {
    const NearRows<Rows> near(grid_, probes);
    const PointsView points = grid_.points.view();
    const float limit = grid_.layout.radius_limit;
    const std::size_t crowded = search_.crowded();
    std::size_t left = 0;
    for (std::size_t i = 0; i < probes.size(); ++i) {
      const Located& probe = probes[i];
      const Query query(search_.batch, probe);
      if (!query.valid()) continue;
      const bool fits = query.shape.extent() <= limit;
      if (near.point_count(i) <= crowded && (fits || Search::widens)) [[likely]] {
        auto collector = search_.collector(query.ceiling(limit, set_));
        query.scan_giants(set_, collector);
#pragma GCC unroll 4
        for (const auto row : near.of(i)) collector.scan(query, points, row.begin, row.end);
        collector.settle();
        if (fits || collector.full()) {
          search_.deliver(probe.id, collector);
          continue;
        }
      }
      if (!answer_from_afar(probe)) probes[left++] = probe;
    }
    return left;
  }

 private:
  HWY_NOINLINE bool answer_from_afar(const Located& probe) {
    const Query query(search_.batch, probe);
    const float extent = query.shape.extent();
#pragma GCC unroll 1
    for (const float cells_beyond : {0.49F, 1.45F}) {
      const float step = grid_.layout.radius_limit + cells_beyond / grid_.layout.cells_per_unit;
      const float distance = Search::widens ? std::min(step, extent) : extent;
      if (distance > largest_grid_radius) return false;
      auto collector = search_.collector(query.ceiling(distance, set_));
      if (!scan_cube(query, probe.position, reach_of(distance + set_.largest_radius), collector)) return false;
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
    const CellRange layers = layout.flat ? CellRange{0, 0} : layout.cells_within(reach, centre[layout.axes[2]]);
    if (std::max({along.count(), rows.count(), layers.count()}) > CellKeys::distinct_side) return false;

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
};

}  // namespace throng::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
