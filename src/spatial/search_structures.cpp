#include "spatial/search_structures.hpp"

#include <throng/jobs/scheduler.hpp>

#include <algorithm>
#include <numeric>

namespace throng::detail {
namespace {

// Building costs about as much as scanning every point this many times.
constexpr std::size_t scans_per_grid = 32;
constexpr std::size_t scans_per_tree = 128;

/// So few points are scanned faster than a tree is descended.
constexpr std::size_t too_few_for_a_tree = 128;

/// An index that is asked about more radii than this rebuilds its least recently used grid.
constexpr std::size_t most_idle_grids = 4;

/// Returns whether all are finite.
bool copy_points(const StridedSpan<Vec3> points, const IndexRange range, PointColumns& to) {
  float* x = to.axes[0].data();
  float* y = to.axes[1].data();
  float* z = to.axes[2].data();
  for (std::size_t i = range.begin; i < range.end; ++i) {
    const Vec3 point = points[i];
    x[i] = point.x;
    y[i] = point.y;
    z[i] = point.z;
  }
  std::iota(&to.indices[range.begin], &to.indices[range.end], static_cast<std::int32_t>(range.begin));

  // A loop of its own, and a count rather than an early return, so that it is vectorised.
  std::uint32_t finite = 0;
  for (std::size_t i = range.begin; i < range.end; ++i) finite += is_finite({x[i], y[i], z[i]}) ? 1U : 0U;
  return finite == range.size();
}

void drop_points_that_are_not_finite(PointColumns& points) {
  std::size_t kept = 0;
  for (std::size_t place = 0; place < points.size; ++place) {
    if (is_finite(points.point(place))) points.copy(kept++, points, place);
  }
  points.resize(kept);
}

}  // namespace

SearchStructures::GridLease::GridLease(CachedGrid& cached)
    : cached_(&cached), filter_(cached.has_filter ? &cached.filter : nullptr) {
  cached.leases.fetch_add(1, std::memory_order_relaxed);
}

SearchStructures::GridLease::~GridLease() {
  if (cached_ != nullptr) cached_->leases.fetch_sub(1, std::memory_order_release);
}

void SearchStructures::set_points(Scheduler& scheduler, StridedSpan<Vec3> points) {
  given_count_ = points.size();
  points_.resize(points.size());
  std::atomic<bool> all_finite = true;
  scheduler.run_parallel({.name = "copy points", .count = points.size(), .batch = 16384}, [&](IndexRange range) {
    if (!copy_points(points, range, points_)) all_finite.store(false, std::memory_order_relaxed);
  });
  if (!all_finite.load(std::memory_order_relaxed)) drop_points_that_are_not_finite(points_);

  for (CachedGrid& cached : grids_) cached.has_grid = false;
  has_tree_ = false;
  grid_queries_ = 0;
  tree_queries_ = 0;
}

SearchStructures::CachedGrid& SearchStructures::choose_grid(float radius) {
  auto chosen = std::ranges::find_if(grids_, [radius](const CachedGrid& cached) {
    const float limit = cached.grid.layout.radius_limit;
    return cached.has_grid && limit >= radius && limit <= 1.5F * radius;
  });
  if (chosen == grids_.end()) {
    chosen = std::ranges::find(grids_, false, &CachedGrid::has_grid);
    if (chosen == grids_.end()) {
      const bool reuse_oldest =
          grids_.size() >= most_idle_grids && grids_.back().leases.load(std::memory_order_acquire) == 0;
      if (!reuse_oldest) grids_.emplace_back();
      chosen = std::prev(grids_.end());
    }
    chosen->has_grid = chosen->has_filter = false;
    chosen->queries = 0;
  }
  grids_.splice(grids_.begin(), grids_, chosen);
  return *chosen;
}

SearchStructures::GridLease SearchStructures::grid_for(Scheduler& scheduler, float radius, std::size_t queries) {
  const std::scoped_lock locked(mutex_);
  grid_queries_ += queries;
  if (grid_queries_ < scans_per_grid) return {};

  CachedGrid& cached = choose_grid(radius);
  cached.queries += queries;
  const bool build_grid = !cached.has_grid;
  const bool build_filter = !cached.has_filter && cached.queries >= 2 * points_.size;
  if (build_grid || build_filter) {
    const CellLayout layout = build_grid ? CellLayout::fit(points_, radius) : cached.grid.layout;
    scheduler.run_parallel({.name = "build grid", .count = 2, .batch = 1}, [&](IndexRange part) {
      if (part.begin == 0 && build_grid) cached.grid.build(scheduler, points_, layout);
      if (part.begin == 1 && build_filter) cached.filter.build(points_, layout);
    });
    cached.has_grid = true;
    cached.has_filter = cached.has_filter || build_filter;
  }
  return GridLease(cached);
}

const Tree* SearchStructures::tree_for(Scheduler& scheduler, std::size_t queries) {
  const std::scoped_lock locked(mutex_);
  tree_queries_ += queries;
  if (!has_tree_ && tree_queries_ >= scans_per_tree && points_.size > too_few_for_a_tree) {
    tree_.build(scheduler, points_);
    has_tree_ = true;
  }
  return has_tree_ ? &tree_ : nullptr;
}

}  // namespace throng::detail
