#include "spatial/point_set.hpp"

#include <throng/jobs/scheduler.hpp>

#include "spatial/sample.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <mutex>
#include <numeric>

namespace throng::detail {
namespace {

constexpr std::size_t points_per_batch = 4096;

bool is_usable_radius(float radius) { return radius >= 0 && radius < unlimited; }

/// Returns whether all are finite.
bool copy_positions(const StridedSpan<Vec3> positions, const IndexRange range, PointColumns& to) {
  float* x = to.axes[0].data();
  float* y = to.axes[1].data();
  float* z = to.axes[2].data();
  for (std::size_t i = range.begin; i < range.end; ++i) {
    const Vec3 position = positions[i];
    x[i] = position.x;
    y[i] = position.y;
    z[i] = position.z;
  }
  std::iota(&to.indices[range.begin], &to.indices[range.end], static_cast<std::int32_t>(range.begin));

  // A loop of its own, and a count rather than an early return, so that it is vectorised.
  std::uint32_t finite = 0;
  for (std::size_t i = range.begin; i < range.end; ++i) finite += is_finite({x[i], y[i], z[i]}) ? 1U : 0U;
  return finite == range.size();
}

Box bounds_of(const PointColumns& points, IndexRange range) {
  using Lanes [[gnu::vector_size(16)]] = float;
  Box bounds;
  for (int axis = 0; axis < 3; ++axis) {
    const float* values = points.axes[static_cast<std::size_t>(axis)].data();
    float& least = bounds.min[axis];
    float& most = bounds.max[axis];
    Lanes low = Lanes{} + least;
    Lanes high = -low;
    std::size_t place = range.begin;
    for (; place + 4 <= range.end; place += 4) {
      const Lanes four{values[place], values[place + 1], values[place + 2], values[place + 3]};
      low = low < four ? low : four;
      high = high > four ? high : four;
    }
    least = std::min({low[0], low[1], low[2], low[3]});
    most = std::max({high[0], high[1], high[2], high[3]});
    for (; place < range.end; ++place) {
      least = std::min(least, values[place]);
      most = std::max(most, values[place]);
    }
  }
  return bounds;
}

/// Returns whether all are usable.
bool copy_radii(const StridedSpan<float> radii, const IndexRange range, PointColumns& to) {
  bool usable = true;
  for (std::size_t i = range.begin; i < range.end; ++i) {
    to.radii[i] = radii[i];
    usable = usable && is_usable_radius(radii[i]);
  }
  return usable;
}

void drop_unusable(PointColumns& points) {
  std::size_t kept = 0;
  for (std::size_t place = 0; place < points.size; ++place) {
    if (!is_finite(points.point(place)) || (points.traits.radii && !is_usable_radius(points.radii[place]))) continue;
    points.copy(kept++, points, place);
  }
  points.truncate(kept);
}

/// Each giant costs every query a little, which matters less the more points there are.
std::size_t room_for_giants(std::size_t points) {
  return std::clamp<std::size_t>(points / 256, 16, PointSet::most_giants);
}

/// The radius above which a point is a giant: twice the usual, or twice that of the largest for which there is no room.
float giant_threshold(const PointColumns& points) {
  std::array<float, PointSet::most_giants + 1> heap;
  const std::span largest = std::span(heap).first(room_for_giants(points.size) + 1);
  const float usual = Sample(points.size, [&](std::size_t i) { return points.radii[i]; }).percentile(90);
  std::ranges::fill(largest, usual);
  for (const float radius : points.radii.span().first(points.size)) {
    if (radius <= largest.front()) continue;
    std::ranges::pop_heap(largest, std::greater());
    largest.back() = radius;
    std::ranges::push_heap(largest, std::greater());
  }
  return 2 * largest.front();
}

void set_giants_aside(PointSet& set) {
  PointColumns& points = set.points;
  const float threshold = giant_threshold(points);
  std::size_t giants = 0;
  std::size_t kept = points.size;
  for (std::size_t place = points.size; place-- > 0;) {
    set.largest_of_all = std::max(set.largest_of_all, points.radii[place]);
    if (points.radii[place] <= threshold) {
      set.largest_radius = std::max(set.largest_radius, points.radii[place]);
    } else {
      set.giants.copy(giants++, points, place);
      points.copy(place, points, --kept);
    }
  }
  set.giants.truncate(giants);
  points.truncate(kept);
}

}  // namespace

void PointSet::assign(Scheduler& scheduler, StridedSpan<Vec3> positions, const IndexOptions& options) {
  const Traits traits{.radii = !options.radii.is(0), .layers = !options.layers.is(all_layers)};
  given_count = positions.size();
  const StridedSpan<float> radii = options.radii.repeated(given_count);
  const StridedSpan<std::uint32_t> layers = options.layers.repeated(given_count);

  points.reset(given_count, traits);
  bounds = {};
  bool all_usable = true;
  SpinLock lock;
  scheduler.run_parallel({.name = "copy points", .count = given_count, .batch = points_per_batch},
                         [&](IndexRange range) {
                           const bool finite = copy_positions(positions, range, points);
                           const bool radii_usable = !traits.radii || copy_radii(radii, range, points);
                           for (std::size_t i = range.begin; traits.layers && i < range.end; ++i)
                             points.layers[i] = layers[i];
                           const Box part = bounds_of(points, range);
                           const std::scoped_lock locked(lock);
                           all_usable = all_usable && finite && radii_usable;
                           bounds.add(part);
                         });
  if (!all_usable) {
    drop_unusable(points);
    bounds = bounds_of(points, {0, points.size});
  }

  largest_radius = largest_of_all = 0;
  const bool may_have_giants = traits.radii && points.size != 0;
  giants.reset(may_have_giants ? room_for_giants(points.size) : 0, traits);
  if (may_have_giants) set_giants_aside(*this);
}

}  // namespace throng::detail
