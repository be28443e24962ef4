#include "spatial/grid_need.hpp"

#include <throng/jobs/scheduler.hpp>

#include "spatial/sample.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

namespace throng::detail {

namespace {

/// Then the few queries that are left cost less than a grid.
bool mostly_out_of_bounds(const QueryClass& queries, const PointSet& set) {
  for (std::size_t draw = 0; draw < 48; ++draw) {
    const Located probe = queries.probe(scattered(draw, queries.size()));
    if (set.may_touch(probe.position(), queries.batch.extent(probe.id))) return false;
  }
  return true;
}

bool within_factor(float factor, float a, float b) { return a <= factor * b && b <= factor * a; }

}  // namespace

GridNeed GridNeed::of(const QueryClass& queries) {
  const QueryBatch& batch = queries.batch;
  const Sample sample(queries.size(), [&](std::size_t i) {
    const float extent = batch.extent(queries.probe(i).id);
    return extent >= 0 ? extent : std::numeric_limits<float>::quiet_NaN();
  });
  if (sample.empty()) return {.wanted = batch.wanted};
  const float extent = sample.largest_up_to(2 * sample.percentile(90));

  // Where extents vary, the largest is probably not in the sample.
  return {.extent = extent != sample.percentile(50) ? 1.1F * extent : extent,
          .sampled_extent = extent,
          .wanted = batch.wanted};
}

float GridNeed::radius(Scheduler& scheduler, const QueryClass& queries, const Place& place, std::size_t round) const {
  if (mostly_out_of_bounds(queries, place.set)) return unlimited;
  if (wanted == 0) return extent;

  const std::size_t enough = enough_to_find(wanted);
  std::array<float, 12> distances;
  const auto measure = [&](std::size_t first, std::size_t count) {
    const bool worth_sharing = place.tree == nullptr && place.set.points.size > 16384;
    scheduler.run_parallel(
        {.name = "sample", .count = count, .batch = worth_sharing ? 1 : count}, [&](IndexRange range) {
          for (std::size_t i = first + range.begin; i < first + range.end; ++i) {
            distances[i] = queries.batch.distance_to_find(
                place, queries.probe(scattered(round * distances.size() + i, queries.size())), enough);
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
  const float middle = std::accumulate(distances.begin() + 3, distances.end() - 3, 0.0F) / (distances.size() - 6);
  const float high = distances[distances.size() - 3];
  const float usual = high > 8 * median && high < unlimited ? high : std::min(middle, 1.25F * median);
  if (usual >= 0.8F * extent) return extent;

  // Queries from far outside would meet every point in one cell.
  const Vec3 size = place.set.bounds.size();
  if (usual > std::max({size.x, size.y, size.z})) return unlimited;

  // In a plane the nearest is found in two short rows, so a margin costs less than the second looks that it saves.
  return wanted == 1 && std::min({size.x, size.y, size.z}) < usual ? 1.1F * usual : usual;
}

float RecentRadius::find(Scheduler& scheduler, const GridNeed& need, const QueryClass& queries, const Place& place) {
  const auto point_count = static_cast<float>(place.set.points.size);
  const float diagonal = std::sqrt(length_squared(place.set.bounds.size()));
  const bool is_alike = rounds_ != 0 && need.is_met_by(need_) && within_factor(1.1F, point_count, point_count_) &&
                        within_factor(1.1F, diagonal, diagonal_);
  if (is_alike && uses_left_-- > 0) return radius_ < need_.extent ? std::min(radius_, need.extent) : need.extent;

  const float sampled = need.radius(scheduler, queries, place, rounds_);
  const bool refines = is_alike && sampled < need.extent && within_factor(1.4F, sampled, radius_);
  radius_ = refines ? std::min((2 * radius_ + sampled) / 3, need.extent) : sampled;
  rounds_ = sampled < unlimited ? rounds_ + 1 : 0;
  uses_left_ = 7;
  need_ = need;
  point_count_ = point_count;
  diagonal_ = diagonal;
  return radius_;
}

}  // namespace throng::detail
