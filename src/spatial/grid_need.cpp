#include "spatial/grid_need.hpp"

#include <throng/jobs/scheduler.hpp>

#include "spatial/sample.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace throng::detail {

namespace {

/// Then the few queries that are left cost less than a grid.
bool mostly_out_of_bounds(const QueryBatch& batch, const PointSet& set) {
  for (std::size_t draw = 0; draw < 48; ++draw) {
    const std::size_t query = scattered(draw, batch.size());
    if (set.may_touch(batch.centres[query], batch.extent(query))) return false;
  }
  return true;
}

}  // namespace

GridNeed GridNeed::of(const QueryBatch& batch) {
  const Sample sample(batch.size(), [&](std::size_t query) {
    const float extent = batch.extent(query);
    return extent >= 0 ? extent : std::numeric_limits<float>::quiet_NaN();
  });
  if (sample.empty()) return {.wanted = batch.wanted};
  const float extent = sample.largest_up_to(2 * sample.percentile(90));

  // Where extents vary, the largest is probably not in the sample.
  return {.extent = extent != sample.percentile(50) ? 1.1F * extent : extent,
          .sampled_extent = extent,
          .wanted = batch.wanted};
}

float GridNeed::radius(Scheduler& scheduler, const QueryBatch& batch, const Place& place) const {
  if (mostly_out_of_bounds(batch, place.set)) return unlimited;
  if (wanted == 0) return extent;

  const std::size_t enough = enough_to_find(wanted);
  std::array<float, 12> distances;
  const auto measure = [&](std::size_t first, std::size_t count) {
    const bool worth_sharing = place.tree == nullptr && place.set.points.size > 16384;
    scheduler.run_parallel(
        {.name = "sample", .count = count, .batch = worth_sharing ? 1 : count}, [&](IndexRange range) {
          for (std::size_t i = first + range.begin; i < first + range.end; ++i) {
            distances[i] = batch.distance_to_find(place, batch.probe(scattered(i, batch.size())), enough);
          }
        });
  };

  // Each costs a scan of every point, so a few that all find too little settle it.
  constexpr std::size_t few = 5;
  measure(0, few);
  if (*std::min_element(distances.begin(), distances.begin() + few) >= extent) return extent;
  measure(few, distances.size() - few);
  std::ranges::sort(distances);

  // Of two very different densities, serve the lower: a crowded query leaves the grid at once, a lonely one does not.
  const float median = distances[distances.size() / 2];
  const float high = distances[distances.size() - 3];
  const float usual = high > 8 * median && high < unlimited ? high : median;
  if (usual >= 0.8F * extent) return extent;

  // Queries from far outside would meet every point in one cell.
  const Vec3 size = place.set.bounds.size();
  if (usual > std::max({size.x, size.y, size.z})) return unlimited;

  // In a plane the nearest is found in two short rows, so a margin costs less than the second looks that it saves.
  return wanted == 1 && std::min({size.x, size.y, size.z}) < usual ? 1.1F * usual : usual;
}

}  // namespace throng::detail
