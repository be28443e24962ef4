#pragma once

#include <throng/jobs/scheduler.hpp>

#include "spatial/batch.hpp"
#include "spatial/grid.hpp"
#include "spatial/grid_need.hpp"
#include "spatial/point_set.hpp"
#include "spatial/reach_filter.hpp"
#include "spatial/tree.hpp"

#include <atomic>
#include <cstddef>
#include <memory>
#include <optional>
#include <shared_mutex>

namespace throng::detail {

/// An index's points, and the structures over them. Each structure is built once enough queries have asked for it
/// to repay the work, and is then shared by all threads until the points change.
class SearchStructures {
 public:
  /// A grid and, when queries outnumber points, its filter.
  struct Cells {
    explicit Cells(std::pmr::memory_resource* memory = persistent_memory()) : grid(memory), filter(memory) {}

    Grid grid;
    ReachFilter filter;
    bool has_filter = false;
    std::atomic<std::size_t> leases = 0;
  };

  /// The use of a grid, which keeps it from being rebuilt for another need.
  class Lease {
   public:
    Lease() = default;
    explicit Lease(Cells& cells);
    ~Lease();
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;

    /// Null if no grid suits the queries, or they are too few for one.
    [[nodiscard]] const Grid* grid() const { return cells_ != nullptr ? &cells_->grid : nullptr; }

    /// May be null.
    [[nodiscard]] const ReachFilter* filter() const { return filter_; }

   private:
    Cells* cells_ = nullptr;
    const ReachFilter* filter_ = nullptr;
  };

  void set_points(Scheduler& scheduler, StridedSpan<Vec3> points, const IndexOptions& options);

  /// The order of the points can change at any time. See `read_points`.
  [[nodiscard]] const PointSet& set() const { return set_; }

  template <class Read>
  void read_points(const Read& read) {
    const std::shared_lock locked(mutex_);
    read(set_);
  }

  /// The tree, which is built if `queries` more repay it, or else every point. The scheduler may be null.
  [[nodiscard]] Place place_for(Scheduler* scheduler, std::size_t queries);

  /// A grid for a batch. If the index keeps one for another need, this one is built in `spare`.
  [[nodiscard]] Lease grid_for(Scheduler& scheduler, const QueryBatch& batch, const GridNeed& need, Cells& spare);

  /// A grid in `spare`, with no filter, for some of a batch's queries.
  [[nodiscard]] Lease spare_grid_for(Scheduler& scheduler, const QueryClass& queries, const GridNeed& need,
                                     Cells& spare);

  /// The `Place::patience` with which queries that a grid has left should try it again, to spare building the tree.
  /// 0 if they should not.
  [[nodiscard]] std::size_t patience_for(std::size_t queries);

  /// Notes that a grid left most of a batch of so many queries to the tree.
  void note_poor_fit(const Lease& lease, std::size_t queries);

 private:
  [[nodiscard]] const Tree* tree() const { return has_tree_.load(std::memory_order_acquire) ? &tree_ : nullptr; }
  [[nodiscard]] Lease reuse_grid(std::size_t queries);
  [[nodiscard]] Cells* room_for_grid(std::size_t queries, Cells& spare);
  [[nodiscard]] std::size_t queries_to_beat_tree() const;
  [[nodiscard]] bool repays_spare_grid(std::size_t queries);
  [[nodiscard]] std::optional<CellLayout> layout_for(const GridNeed& need, float radius) const;
  void build_grid(Scheduler& scheduler, Cells& cells, const CellLayout& layout, std::size_t sifted_queries) const;

  PointSet set_;

  /// Held exclusively to build, and shared to read the points without the tree.
  std::shared_mutex mutex_;

  /// Builds the tree for single queries.
  std::unique_ptr<Scheduler> lone_scheduler_;

  Tree tree_;
  std::atomic<bool> has_tree_ = false;
  std::atomic<std::size_t> tree_queries_ = 0;

  /// The history of the one grid that is kept. A second would take the index past its limit of memory.
  struct GridUse {
    std::optional<GridNeed> serves;
    std::size_t queries = 0;
    std::size_t poorly_served = 0;

    // Of other needs, since it was last used.
    std::size_t missed_batches = 0;
    std::size_t missed_queries = 0;
    std::size_t spare_grids = 0;
  };

  Cells kept_;
  GridUse use_;
  RecentRadius recent_radius_;

  /// Each time that the grid is fitted again, the next waits twice as long, since no grid may suit these queries.
  std::size_t refit_patience_ = 1;
};

}  // namespace throng::detail
