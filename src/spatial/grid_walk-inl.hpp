// Highway includes this once for each SIMD target, hence the toggle in place of an include guard.
#if defined(THRONG_SPATIAL_GRID_WALK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_SPATIAL_GRID_WALK_INL
#undef THRONG_SPATIAL_GRID_WALK_INL
#else
#define THRONG_SPATIAL_GRID_WALK_INL
#endif

#include <throng/spatial/index.hpp>

#include "spatial/grid.hpp"
#include "spatial/grid_need.hpp"
#include "spatial/near_rows-inl.hpp"
#include "spatial/probe_set.hpp"
#include "spatial/query-inl.hpp"

#include <span>

HWY_BEFORE_NAMESPACE();
namespace throng::detail::HWY_NAMESPACE {

/// Answers queries from a grid: most from their `NearRows`, and others from a cube of cells of their own size.
/// The grid is flat if `Rows` is 2.
template <class Query, class Search, std::size_t Rows>
class GridWalk {
 public:
  HWY_INLINE GridWalk(const Place& place, Search& search)
      : set_(place.set),
        grid_(*place.grid),
        search_(search),
        patience_(place.patience),
        usual_count_(spheres_in_near_cells * static_cast<float>(enough_to_find(search.batch.wanted))) {}

  /// As `QueryBatch::search`.
  HWY_NOINLINE std::size_t answer(std::span<Located> probes) {
    NearRows<Rows> near(grid_, probes);
    const ProbeSet open = answer_easy_ones(near, probes);
    const PointsView points = grid_.points.view();
    const float limit = grid_.layout.radius_limit;
    const std::size_t sparse = enough_to_find(search_.batch.wanted) * (Rows == 2 ? 3 : 1);
    std::size_t left = 0;
    for (const std::size_t i : open.members()) {
      const Located& probe = probes[i];
      const Query query(search_.batch, probe);
      if (!query.valid()) continue;
      const float extent = query.shape.extent();
      const std::size_t count = near.counts[i];
      float searched = -1;
      if (count <= crowded() && (extent <= limit || (Search::widens && count >= sparse))) [[likely]] {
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
  /// Readies the rows, and returns the probes that are still to be answered.
  HWY_INLINE ProbeSet answer_easy_ones(NearRows<Rows>& near, std::span<const Located> probes) {
    if (grid_.points.size >= Grid::large) {
      for (const Located& probe : probes) __builtin_prefetch(&search_.batch.radii[probe.id]);
    }
    if constexpr (Search::may_overrun) near.even_out(probes.size());
    ProbeSet open(probes.size());
    if constexpr (requires { search_.answer_many(grid_, near, probes, open); }) {
      search_.answer_many(grid_, near, probes, open);
    }
    return open;
  }

  /// Below the count of a probe that `NearRows` could not serve.
  [[nodiscard]] HWY_INLINE std::size_t crowded() const {
    return std::min(search_.crowded() + patience_, max_indexed_points);
  }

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
    if (count > crowded() && count <= max_indexed_points) return false;
    const Query query(search_.batch, probe);
    const float extent = query.shape.extent();
    float step = extent;
    if (Search::widens && grid_.layout.by_density) {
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
          if (count > crowded()) return false;
          collector.scan(query, points, begin, end);
          u += cell_count;
        }
      }
    }
    return true;
  }

  /// Their area or volume, over that of a query with the grid's radius.
  static constexpr float spheres_in_near_cells = Rows == 2 ? 5.3F : 16;

  const PointSet& set_;
  const Grid& grid_;
  Search& search_;
  std::size_t patience_;

  /// The points in the near cells of a query that widens, where the grid fits their density.
  float usual_count_;
};

}  // namespace throng::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
