#pragma once

#include <throng/core/strided_span.hpp>

#include "spatial/grid.hpp"
#include "spatial/point_columns.hpp"
#include "spatial/reach_filter.hpp"
#include "spatial/tree.hpp"

#include <atomic>
#include <cstddef>
#include <list>
#include <mutex>

namespace throng::detail {

/// An index's points, and the structures over them. Each structure is built once enough queries have asked for it
/// to repay the work, and is then shared by all threads until the points change.
class SearchStructures {
  struct CachedGrid;

 public:
  /// The use of a grid, which keeps it from being rebuilt for another radius.
  class GridLease {
   public:
    GridLease() = default;
    explicit GridLease(CachedGrid& cached);
    ~GridLease();
    GridLease(const GridLease&) = delete;
    GridLease& operator=(const GridLease&) = delete;

    /// Null if the queries are too few for a grid.
    [[nodiscard]] const Grid* grid() const { return cached_ != nullptr ? &cached_->grid : nullptr; }

    /// Null unless queries outnumber points.
    [[nodiscard]] const ReachFilter* filter() const { return filter_; }

   private:
    CachedGrid* cached_ = nullptr;
    const ReachFilter* filter_ = nullptr;
  };

  void set_points(Scheduler& scheduler, StridedSpan<Vec3> points);

  /// How many points were given, whether finite or not.
  [[nodiscard]] std::size_t given_count() const { return given_count_; }

  /// The finite points, in their given order.
  [[nodiscard]] const PointColumns& points() const { return points_; }

  /// A grid for `queries` more queries, most of which have about this radius and few a larger one.
  [[nodiscard]] GridLease grid_for(Scheduler& scheduler, float radius, std::size_t queries);

  /// The tree for `queries` more queries, or null while scanning every point is cheaper.
  [[nodiscard]] const Tree* tree_for(Scheduler& scheduler, std::size_t queries);

 private:
  struct CachedGrid {
    Grid grid;
    ReachFilter filter;
    bool has_grid = false;
    bool has_filter = false;
    std::size_t queries = 0;
    std::atomic<std::size_t> leases{0};
  };

  CachedGrid& choose_grid(float radius);

  PointColumns points_;
  std::size_t given_count_ = 0;

  std::mutex mutex_;

  /// The most recently used comes first.
  std::list<CachedGrid> grids_;
  std::size_t grid_queries_ = 0;

  Tree tree_;
  bool has_tree_ = false;
  std::size_t tree_queries_ = 0;
};

}  // namespace throng::detail
