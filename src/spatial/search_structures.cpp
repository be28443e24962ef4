#include "spatial/search_structures.hpp"

#include <algorithm>
#include <mutex>

namespace throng::detail {
namespace {

// Building costs about as much as scanning every point this many times.
constexpr std::size_t scans_per_grid = 32;
constexpr std::size_t scans_per_tree = 96;

/// So few points are scanned faster than a tree is descended.
constexpr std::size_t too_few_for_a_tree = 128;

/// What a query saves by a grid in place of the tree pays for sorting this many points into it.
constexpr std::size_t points_per_query = 8;

/// The kept grid gives way once this many batches in a row have needed another.
constexpr std::size_t most_missed_batches = 8;

/// A spare grid is cheaper than the tree, but points that stay are better served by building the tree once.
constexpr std::size_t spare_grids_before_tree = 2;

/// Less would let few crowded queries through.
constexpr std::size_t least_patience = 2048;

bool repays_filter(std::size_t queries, const PointColumns& points) { return queries >= 2 * points.size; }

}  // namespace

SearchStructures::Lease::Lease(Cells& cells) : cells_(&cells), filter_(cells.has_filter ? &cells.filter : nullptr) {
  cells.leases.fetch_add(1, std::memory_order_relaxed);
}

SearchStructures::Lease::~Lease() {
  if (cells_ != nullptr) cells_->leases.fetch_sub(1, std::memory_order_release);
}

void SearchStructures::set_points(Scheduler& scheduler, StridedSpan<Vec3> points, const IndexOptions& options) {
  set_.assign(scheduler, points, options);
  has_tree_ = false;
  tree_queries_ = 0;
  use_ = {};
  refit_patience_ = 1;
  if (options.eager) static_cast<void>(place_for(&scheduler, scans_per_tree));
}

Place SearchStructures::place_for(Scheduler* scheduler, std::size_t queries) {
  if (tree() != nullptr) return {.set = set_, .tree = &tree_};
  if (set_.points.size <= too_few_for_a_tree) return {.set = set_};
  if (tree_queries_.fetch_add(queries, std::memory_order_relaxed) + queries < scans_per_tree) {
    return {.set = set_, .order = &mutex_};
  }
  const std::scoped_lock locked(mutex_);
  if (tree() == nullptr) {
    if (scheduler == nullptr && lone_scheduler_ == nullptr)
      lone_scheduler_ = std::make_unique<Scheduler>(SchedulerOptions{.threads = 1});
    tree_.build(scheduler != nullptr ? *scheduler : *lone_scheduler_, set_.points);
    has_tree_.store(true, std::memory_order_release);
  }
  return {.set = set_, .tree = &tree_};
}

SearchStructures::Lease SearchStructures::grid_for(Scheduler& scheduler, const QueryBatch& batch, const GridNeed& need,
                                                   Cells& spare) {
  const std::scoped_lock locked(mutex_);
  if (use_.serves && need.is_met_by(*use_.serves)) return reuse_grid(batch.size());

  Cells* cells = room_for_grid(batch.size(), spare);
  if (cells == nullptr) return {};
  const Place place{.set = set_, .tree = tree()};
  const std::optional<CellLayout> layout =
      layout_for(need, cells == &kept_ ? recent_radius_.find(scheduler, need, {batch}, place)
                                       : need.radius(scheduler, {batch}, place));
  if (!layout) {
    use_.missed_queries = 0;
    return {};
  }
  build_grid(scheduler, *cells, *layout, batch.size());
  if (cells == &kept_) use_ = {.serves = need, .queries = batch.size()};
  return Lease(*cells);
}

SearchStructures::Lease SearchStructures::spare_grid_for(Scheduler& scheduler, const QueryClass& queries,
                                                         const GridNeed& need, Cells& spare) {
  const std::scoped_lock locked(mutex_);
  if (!repays_spare_grid(queries.size())) return {};
  const std::optional<CellLayout> layout =
      layout_for(need, need.radius(scheduler, queries, {.set = set_, .tree = tree()}));
  if (!layout) return {};
  build_grid(scheduler, spare, *layout, 0);
  return Lease(spare);
}

std::size_t SearchStructures::patience_for(std::size_t queries) {
  // This counts toward the tree, so points that stay get one in the end.
  constexpr std::size_t scans = scans_per_tree / 4;
  const std::size_t patience = scans * set_.points.size / queries;
  if (tree() != nullptr || patience < least_patience) return 0;
  return tree_queries_.fetch_add(scans, std::memory_order_relaxed) + scans < scans_per_tree ? patience : 0;
}

void SearchStructures::note_poor_fit(const Lease& lease, std::size_t queries) {
  if (lease.grid() != &kept_.grid) return;
  const std::scoped_lock locked(mutex_);
  recent_radius_.forget();
  use_.poorly_served += queries;
  if (use_.poorly_served / refit_patience_ < queries_to_beat_tree()) return;
  refit_patience_ *= 2;
  use_ = {};
}

SearchStructures::Lease SearchStructures::reuse_grid(std::size_t queries) {
  use_.queries += queries;
  use_.missed_batches = use_.missed_queries = 0;
  if (!kept_.has_filter && repays_filter(use_.queries, set_.points)) {
    kept_.filter.prepare(set_.points, kept_.grid.layout);
    kept_.filter.fill(set_.points, queries);
    kept_.has_filter = true;
  }
  return Lease(kept_);
}

/// Null if a new grid would not be repaid.
SearchStructures::Cells* SearchStructures::room_for_grid(std::size_t queries, Cells& spare) {
  ++use_.missed_batches;
  use_.missed_queries += queries;
  const bool is_unwanted = !use_.serves || use_.missed_batches >= most_missed_batches;
  if (is_unwanted && kept_.leases.load(std::memory_order_acquire) == 0) {
    return use_.missed_queries >= (tree() != nullptr ? queries_to_beat_tree() : scans_per_grid) ? &kept_ : nullptr;
  }
  return repays_spare_grid(queries) ? &spare : nullptr;
}

std::size_t SearchStructures::queries_to_beat_tree() const {
  return std::max(scans_per_grid, set_.points.size / points_per_query);
}

bool SearchStructures::repays_spare_grid(std::size_t queries) {
  if (queries >= queries_to_beat_tree()) return true;
  return queries >= scans_per_grid && tree() == nullptr && use_.spare_grids++ < spare_grids_before_tree;
}

/// None if the radius is too large for a grid.
std::optional<CellLayout> SearchStructures::layout_for(const GridNeed& need, float radius) const {
  if (radius + set_.largest_radius > largest_grid_radius) return std::nullopt;
  CellLayout layout = CellLayout::fit(set_, radius);
  layout.by_density = radius < need.extent;
  return layout;
}

void SearchStructures::build_grid(Scheduler& scheduler, Cells& cells, const CellLayout& layout,
                                  std::size_t sifted_queries) const {
  cells.has_filter = repays_filter(sifted_queries, set_.points);
  cells.grid.prepare(set_.points, layout);
  if (cells.has_filter) cells.filter.prepare(set_.points, layout);
  scheduler.run_parallel({.name = "build grid", .count = cells.has_filter ? 2U : 1U, .batch = 1}, [&](IndexRange part) {
    if (part.begin == 0) {
      cells.grid.fill(scheduler, set_.points);
    } else {
      cells.filter.fill(set_.points, sifted_queries);
    }
  });
}

}  // namespace throng::detail
