#include "spatial/grid.hpp"

#include <throng/jobs/scheduler.hpp>

#include "jobs/distribute.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace throng::detail {

void Grid::build(Scheduler& scheduler, const PointColumns& source, const CellLayout& cell_layout) {
  // Below this, the whole table fits in a core's own cache, and one thread is quickest.
  constexpr std::size_t worth_dividing = std::size_t{1} << 15U;

  const std::size_t count = source.size;
  const std::size_t table_size = std::bit_ceil(std::max(count, ByteTallies::buckets));
  layout = cell_layout;
  keys = CellKeys::for_table(table_size, layout.flat);
  points.resize(count);
  starts.resize_for_overwrite(table_size + 1);
  starts[table_size] = static_cast<std::uint32_t>(count);

  point_keys_.resize_for_overwrite(count);
  scheduler.run_parallel({.name = "grid keys", .count = count, .batch = worth_dividing / 2}, [&](IndexRange range) {
    const CellLayout cells = layout;
    const CellKeys table = keys;
    const float* u = source.axes[cells.axes[0]].data();
    const float* v = source.axes[cells.axes[1]].data();
    const float* w = source.axes[cells.axes[2]].data();
    std::uint32_t* key = point_keys_.data();
    for (std::size_t i = range.begin; i < range.end; ++i) {
      key[i] = table.key(cells.cell(u[i]), cells.cell(v[i]), cells.cell(w[i]));
    }
  });

  if (count < worth_dividing) {
    sort_part(source, {0, table_size}, {0, count}, [](std::size_t place) { return place; });
    return;
  }
  const std::size_t keys_per_part = table_size / ByteTallies::buckets;
  const int part_shift = std::countr_zero(keys_per_part);
  by_part_.resize_for_overwrite(count);
  ByteTallies tallies;
  const Distribution parts(scheduler, count, tallies.span(),
                           [&](std::size_t i) { return point_keys_[i] >> part_shift; });
  parts.move([&](std::size_t i, std::size_t place) { by_part_[place] = static_cast<std::uint32_t>(i); });
  scheduler.run_parallel({.name = "grid sort", .count = ByteTallies::buckets, .batch = 1}, [&](IndexRange batch) {
    const std::size_t part = batch.begin;
    sort_part(source, {part * keys_per_part, (part + 1) * keys_per_part}, parts.bucket(part),
              [&](std::size_t place) { return by_part_[place]; });
  });
}

/// A counting sort of the points whose keys are in `key_range`. They go to `places`,
/// and `source_of` lists them by those same places.
template <class SourceOf>
void Grid::sort_part(const PointColumns& source, IndexRange key_range, IndexRange places, const SourceOf& source_of) {
  const std::span<std::uint32_t> table = starts.span().subspan(key_range.begin, key_range.size());
  std::ranges::fill(table, 0);
  for (std::size_t i = places.begin; i < places.end; ++i) ++starts[point_keys_[source_of(i)]];

  // Each entry becomes the end of its key's points, and is back at their start once all are placed.
  table.front() += static_cast<std::uint32_t>(places.begin);
  std::partial_sum(table.begin(), table.end(), table.begin());
  for (std::size_t i = places.begin; i < places.end; ++i) {
    const std::size_t point = source_of(i);
    points.copy(--starts[point_keys_[point]], source, point);
  }
}

}  // namespace throng::detail
