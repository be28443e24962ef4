// A batch of queries goes first to a grid fitted to its usual radius. Whatever that would be slow for goes to a tree.
#include <throng/jobs/scheduler.hpp>
#include <throng/spatial/index.hpp>

#include "core/misuse.hpp"
#include "spatial/sample.hpp"
#include "spatial/search_structures.hpp"
#include "spatial/searches.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <limits>
#include <optional>

namespace throng {
namespace detail {
namespace {

struct QueryBatch {
  StridedSpan<Vec3> points;
  StridedSpan<float> radii;
  std::span<std::uint32_t> hits;
};

/// The values of a range without gaps: in place if they lie that way, or else copied to `buffer`.
template <class T>
const T* packed(StridedSpan<T> values, IndexRange range, std::array<T, QueryBlock::max_size>& buffer) {
  if (values.contiguous()) return &values[range.begin];
  for (std::size_t i = 0; i < range.size(); ++i) buffer[i] = values[range.begin + i];
  return buffer.data();
}

template <class Search>
void for_each_block(Scheduler& scheduler, const QueryBatch& batch, std::size_t block_size, const Search& search) {
  scheduler.run_parallel({.name = "search", .count = batch.hits.size(), .batch = block_size}, [&](IndexRange range) {
    std::array<Vec3, QueryBlock::max_size> points;
    std::array<float, QueryBlock::max_size> radii;
    search(QueryBlock{packed(batch.points, range, points), packed(batch.radii, range, radii), &batch.hits[range.begin],
                      range.size()});
  });
}

/// A radius that covers nearly all queries, and that a few giants among them do not inflate.
std::optional<float> usual_radius(StridedSpan<float> radii) {
  const Sample sample(
      radii.size(), [&](std::size_t i) { return radii[i] >= 0 ? radii[i] : std::numeric_limits<float>::quiet_NaN(); });
  if (sample.empty()) return std::nullopt;
  float radius = sample.largest_up_to(2 * sample.percentile(90));

  // Where radii vary, the largest is probably not in the sample.
  if (radius != sample.percentile(50)) radius *= 1.1F;
  return radius <= CellLayout::largest_radius ? std::optional(radius) : std::nullopt;
}

/// Returns how many queries are left `unanswered`.
std::size_t answer_from_grid(Scheduler& scheduler, SearchStructures& structures, const QueryBatch& batch) {
  const std::optional<float> radius = usual_radius(batch.radii);
  const SearchStructures::GridLease lease =
      radius ? structures.grid_for(scheduler, *radius, batch.hits.size()) : SearchStructures::GridLease();
  if (lease.grid() == nullptr) {
    std::ranges::fill(batch.hits, unanswered);
    return batch.hits.size();
  }
  std::atomic<std::size_t> left = 0;
  for_each_block(scheduler, batch, QueryBlock::max_size, [&](const QueryBlock& block) {
    const std::size_t left_in_block = search_grid(*lease.grid(), lease.filter(), block);
    if (left_in_block != 0) left.fetch_add(left_in_block, std::memory_order_relaxed);
  });
  return left.load(std::memory_order_relaxed);
}

void answer_the_rest(Scheduler& scheduler, SearchStructures& structures, const QueryBatch& batch, std::size_t left) {
  // These queries cost more than the grid's, so threads share them in smaller blocks.
  constexpr std::size_t block_size = 256;
  const Tree* tree = structures.tree_for(scheduler, left);
  for_each_block(scheduler, batch, block_size, [&](const QueryBlock& block) {
    if (tree != nullptr) {
      search_tree(*tree, block);
    } else {
      search_every_point(structures.points(), block);
    }
  });
}

}  // namespace
}  // namespace detail

SpatialIndex::SpatialIndex() = default;
SpatialIndex::~SpatialIndex() = default;
SpatialIndex::SpatialIndex(SpatialIndex&& other) noexcept = default;
SpatialIndex& SpatialIndex::operator=(SpatialIndex&& other) noexcept = default;

void SpatialIndex::build(Scheduler& scheduler, StridedSpan<Vec3> points) {
  if (points.size() > max_indexed_points) {
    detail::misuse("a SpatialIndex holds at most {} points, not {}. Split them among several.", max_indexed_points,
                   points.size());
  }
  if (structures_ == nullptr) structures_ = std::make_unique<detail::SearchStructures>();
  structures_->set_points(scheduler, points);
}

std::size_t SpatialIndex::size() const { return structures_ != nullptr ? structures_->given_count() : 0; }

void SpatialIndex::nearest_within(Scheduler& scheduler, StridedSpan<Vec3> queries, StridedSpan<float> radii,
                                  std::span<std::uint32_t> hits) const {
  if (hits.size() != queries.size()) {
    detail::misuse("a SpatialIndex was given {} queries but room for {} hits. Pass one hit for each query.",
                   queries.size(), hits.size());
  }
  if (radii.size() != queries.size()) {
    detail::misuse(
        "a SpatialIndex was given {} queries but {} radii. Pass one radius for each query, or a single float.",
        queries.size(), radii.size());
  }
  if (structures_ == nullptr || structures_->points().size == 0) {
    std::ranges::fill(hits, no_hit);
    return;
  }
  const detail::QueryBatch batch{queries, radii, hits};
  const std::size_t left = detail::answer_from_grid(scheduler, *structures_, batch);
  if (left != 0) detail::answer_the_rest(scheduler, *structures_, batch, left);
}

void SpatialIndex::nearest_within(Scheduler& scheduler, StridedSpan<Vec3> queries, float radius,
                                  std::span<std::uint32_t> hits) const {
  nearest_within(scheduler, queries, StridedSpan<float>(&radius, queries.size(), 0), hits);
}

void SpatialIndex::nearest(Scheduler& scheduler, StridedSpan<Vec3> queries, std::span<std::uint32_t> hits) const {
  nearest_within(scheduler, queries, std::numeric_limits<float>::infinity(), hits);
}

}  // namespace throng
