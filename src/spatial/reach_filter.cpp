#include "spatial/reach_filter.hpp"

#include <algorithm>
#include <bit>

namespace throng::detail {
namespace {

/// Distant cells share bits, and each shared bit lets queries through for nothing. So the table is sparse,
/// but less so once it would outgrow a core's own cache.
std::size_t bit_count(std::size_t marks) {
  constexpr std::size_t fewest_bits = std::size_t{1} << 12U;
  constexpr std::size_t cache_bits = std::size_t{1} << 21U;
  constexpr std::size_t most_bits = std::size_t{1} << 31U;
  const std::size_t wanted = std::max(std::min(marks * 64, cache_bits), marks * 8);
  return std::bit_ceil(std::clamp(wanted, fewest_bits, most_bits));
}

}  // namespace

void ReachFilter::build(const PointColumns& points, const CellLayout& layout) {
  const std::size_t bits = bit_count(points.size * (layout.flat ? 4 : 8));
  keys = CellKeys::for_table(bits, layout.flat);
  words.clear();
  words.resize(bits / 32);

  const CellKeys table = keys;
  std::uint32_t* const marks = words.data();
  for (std::size_t i = 0; i < points.size; ++i) {
    const CellRange along = layout.cells_near(points.axes[layout.axes[0]][i]);
    const CellRange rows = layout.cells_near(points.axes[layout.axes[1]][i]);
    const CellRange layers = layout.flat ? CellRange{0, 0} : layout.cells_near(points.axes[layout.axes[2]][i]);
    for (std::uint32_t w = layers.first; w <= layers.last; ++w) {
      for (std::uint32_t v = rows.first; v <= rows.last; ++v) {
        for (std::uint32_t u = along.first; u <= along.last; ++u) {
          const std::uint32_t key = table.key(u, v, w);
          marks[key / 32] |= 1U << (key % 32);
        }
      }
    }
  }
}

}  // namespace throng::detail
