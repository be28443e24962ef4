#include "samples/bullets/target_finder.hpp"

#include "samples/bullets/nearest_so_far.hpp"

namespace samples::bullets {

using namespace throng;

namespace {

std::uint32_t brute_force(std::span<const Vec3> targets, Vec3 query, float radius) {
  if (!can_match(query, radius)) return no_hit;
  NearestSoFar nearest(query, radius);
  for (std::uint32_t index = 0; index < targets.size(); ++index) nearest.offer(targets[index], index);
  return nearest.index();
}

}  // namespace

void TargetFinder::build(Scheduler& scheduler, std::span<const Vec3> targets) {
  switch (method_) {
    case Method::automatic: index_.build(scheduler, targets); break;
    case Method::brute: targets_ = targets; break;
    case Method::hash_grid:
    case Method::bit_grid: grid_.build(targets, method_ == Method::bit_grid); break;
  }
}

void TargetFinder::nearest_within(Scheduler& scheduler, StridedSpan<Vec3> queries, StridedSpan<float> radii,
                                  std::span<std::uint32_t> hits) const {
  if (method_ == Method::automatic) {
    index_.nearest_within(scheduler, queries, radii, hits);
    return;
  }
  scheduler.run_parallel({.name = "baseline search", .count = hits.size()}, [&](IndexRange range) {
    if (method_ == Method::brute) {
      for (std::size_t i = range.begin; i < range.end; ++i) hits[i] = brute_force(targets_, queries[i], radii[i]);
    } else {
      grid_.nearest_within(queries, radii, hits, range);
    }
  });
}

}  // namespace samples::bullets
