#include "spatial/grid_need.hpp"

#include <throng/jobs/scheduler.hpp>

#include "spatial/sample.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace throng::detail {

GridNeed GridNeed::of(const QueryBatch& batch) {
  const Sample sample(batch.size(), [&](std::size_t query) {
    float buffer = 0;
    const float extent = *batch.extents({query, query + 1}, &buffer);
    return extent >= 0 ? extent : std::numeric_limits<float>::quiet_NaN();
  });
  if (sample.empty()) return {.wanted = batch.wanted};
  const float extent = sample.largest_up_to(2 * sample.percentile(90));

  // Where extents vary, the largest is probably not in the sample.
  return {.extent = extent != sample.percentile(50) ? 1.1F * extent : extent, .wanted = batch.wanted};
}

float GridNeed::radius(Scheduler& scheduler, const QueryBatch& batch, const Place& place) const {
  if (wanted == 0) return extent;

  // Where a sphere holds this many points on average, about nineteen in twenty hold as many as are wanted.
  const std::size_t enough = wanted + static_cast<std::size_t>(1.6 * std::sqrt(static_cast<double>(wanted)) + 1.5);

  std::array<float, 14> distances;
  const auto measure = [&](std::size_t first, std::size_t count) {
    const bool worth_sharing = place.tree == nullptr && place.set.points.size > 16384;
    scheduler.run_parallel({.name = "sample", .count = count, .batch = worth_sharing ? 1 : count}, [&](IndexRange range) {
      for (std::size_t i = first + range.begin; i < first + range.end; ++i) {
        distances[i] = batch.distance_to_find(place, batch.probe(Random(i).bits() % batch.size()), enough);
      }
    });
  };

  // Each costs a scan of every point, so a few that all find too little settle it.
  constexpr std::size_t few = 6;
  measure(0, few);
  if (*std::min_element(distances.begin(), distances.begin() + few) >= extent) return extent;
  measure(few, distances.size() - few);
  std::ranges::sort(distances);
  const float usual = distances[distances.size() / 2];
  return usual < 0.8F * extent ? usual : extent;
}

}  // namespace throng::detail
