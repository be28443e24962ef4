#include "spatial/grid.hpp"

#include <throng/jobs/scheduler.hpp>
#include <throng/spatial/index.hpp>

#include "spatial/cell_parts.hpp"
#include "spatial/workspace.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace throng::detail {

void Grid::prepare(const PointColumns& source, const CellLayout& cell_layout) {
  // Points with both traits leave less room under the limit of 64 bytes each.
  const std::size_t points_per_key = source.traits.radii && source.traits.layers ? 4 : 2;
  const std::size_t table_size = std::bit_ceil(std::max(source.size / points_per_key, CellKeys::smallest_table));
  layout = cell_layout;
  keys = CellKeys::for_table(table_size, layout.flat);
  points.reset(source.size, source.traits);
  refit(starts, table_size + 2);
  starts[table_size] = static_cast<std::uint32_t>(source.size);
  starts[table_size + 1] = 4 * max_indexed_points;
}

void Grid::fill(Scheduler& scheduler, const PointColumns& source) {
  if (source.size < large) {
    fill_at_once(source);
  } else {
    fill_by_parts(scheduler, source);
  }
}

[[gnu::noinline]] void Grid::fill_at_once(const PointColumns& source) {
  StackWorkspace<33> workspace;
  const std::span<Located> items = workspace.array<Located>(source.size + PointColumns::padding).first(source.size);
  for (std::size_t place = 0; place < items.size(); ++place) items[place] = source.take(place);
  sort_part(source, {0, keys.mask + 1}, items, 0);
}

[[gnu::noinline]] void Grid::fill_by_parts(Scheduler& scheduler, const PointColumns& source) {
  Workspace workspace;
  const auto take = [&source](std::size_t place) { return source.take(place); };
  const CellParts parts(scheduler, *this, source.size, take, workspace);
  const std::size_t keys_per_part = (keys.mask + 1) / CellParts::count;
  scheduler.run_parallel({.name = "grid sort", .count = CellParts::count, .batch = 1}, [&](IndexRange part) {
    const IndexRange places = parts.places(part.begin);
    sort_part(source, {part.begin * keys_per_part, part.end * keys_per_part},
              parts.items().subspan(places.begin, places.size()), places.begin);
  });
}

/// A counting sort of the points whose keys are in `key_range`, into the places from `first_place` on.
void Grid::sort_part(const PointColumns& source, IndexRange key_range, std::span<const Located> items,
                     std::size_t first_place) {
  StackWorkspace<9> workspace;
  const std::span targets = workspace.array<std::uint32_t>(items.size() + PointColumns::padding).first(items.size());
  find_keys(items, targets.data());

  const std::span<std::uint32_t> table = starts.span().subspan(key_range.begin, key_range.size());
  std::ranges::fill(table, 0);
  for (const std::uint32_t key : targets) ++starts[key];

  // Each entry becomes the end of its key's points, and is back at their start once all have a place.
  table.front() += static_cast<std::uint32_t>(first_place);
  std::partial_sum(table.begin(), table.end(), table.begin());
  for (std::uint32_t& target : targets) target = --starts[target];
  for (std::size_t i = 0; i < targets.size(); ++i) points.put(targets[i], items[i], source);
}

}  // namespace throng::detail
