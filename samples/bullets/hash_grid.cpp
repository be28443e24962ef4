#include "samples/bullets/hash_grid.hpp"

#include "samples/bullets/nearest_so_far.hpp"

#include <algorithm>
#include <bit>

namespace samples::bullets {

using namespace throng;

namespace {

constexpr double cell_size = 10;

/// 3 x 3 cells hold all that is within one cell's width. This leaves room for the rounding of distances.
constexpr float largest_near_radius = 9.99F;

/// The bits cover a square of this many cells, and repeat beyond it.
constexpr std::uint32_t bits_side = 256;

std::size_t bit_of(std::uint32_t x, std::uint32_t z) { return z % bits_side * bits_side + x % bits_side; }

/// Cells are counted from a far corner, so that truncation is floor. What lies beyond shares the border's cells.
std::uint32_t cell_along(double coordinate) {
  constexpr double half = 0x1p29;
  return static_cast<std::uint32_t>(std::clamp(coordinate * (1 / cell_size) + half, 1.0, 2 * half));
}

}  // namespace

HashGrid::Cell HashGrid::cell_of(Vec3 position) { return {cell_along(position.x), cell_along(position.z)}; }

/// The cell's slot, or the free one where it would go.
inline std::size_t HashGrid::slot_of(Cell cell) const {
  std::size_t slot = (std::bit_cast<std::uint64_t>(cell) * 0x9E37'79B9'7F4A'7C15U) >> slot_shift_;
  while (slots_[slot].count != 0 && slots_[slot].cell != cell) slot = (slot + 1) & (slots_.size() - 1);
  return slot;
}

inline bool HashGrid::may_be_occupied(Cell cell) const {
  const std::size_t bit = bit_of(cell.x, cell.z);
  return ((occupancy_[bit / 64] >> (bit % 64)) & 1U) != 0;
}

void HashGrid::build(std::span<const Vec3> targets, bool with_occupancy_bits) {
  slots_.assign(std::bit_ceil(4 * targets.size() + 2), Slot{});
  slot_shift_ = 64 - std::countr_zero(slots_.size());
  occupancy_.assign(with_occupancy_bits ? bits_side * bits_side / 64 : 0, 0);
  slot_of_target_.resize(targets.size());
  for (std::size_t index = 0; index < targets.size(); ++index) {
    if (!is_finite(targets[index])) continue;
    const Cell cell = cell_of(targets[index]);
    slot_of_target_[index] = static_cast<std::uint32_t>(slot_of(cell));
    Slot& slot = slots_[slot_of_target_[index]];
    slot.cell = cell;
    ++slot.count;
    const std::size_t bit = bit_of(cell.x, cell.z);
    if (with_occupancy_bits) occupancy_[bit / 64] |= std::uint64_t{1} << (bit % 64);
  }

  // `first` starts at the end of each cell's entries, and is back at their start once all are placed.
  std::uint32_t total = 0;
  for (Slot& slot : slots_) slot.first = total += slot.count;
  entries_.resize(total);
  for (std::uint32_t index = 0; index < targets.size(); ++index) {
    if (is_finite(targets[index])) entries_[--slots_[slot_of_target_[index]].first] = {targets[index], index};
  }
}

inline void HashGrid::search_cell(Cell cell, NearestSoFar& nearest) const {
  const Slot& slot = slots_[slot_of(cell)];
  for (const Entry& entry : std::span(entries_).subspan(slot.first, slot.count)) {
    nearest.offer(entry.position, entry.index);
  }
}

/// For a radius wider than a cell: all cells in reach or, if they outnumber the targets, all targets.
void HashGrid::search_far(Vec3 query, float radius, NearestSoFar& nearest) const {
  const double reach = 1.001 * radius;
  const Cell low{cell_along(query.x - reach), cell_along(query.z - reach)};
  const Cell high{cell_along(query.x + reach), cell_along(query.z + reach)};
  if (std::isinf(radius * radius) || std::uint64_t{high.x - low.x + 1} * (high.z - low.z + 1) > entries_.size()) {
    for (const Entry& entry : entries_) nearest.offer(entry.position, entry.index);
    return;
  }
  for (Cell cell = low; cell.z <= high.z; ++cell.z) {
    for (cell.x = low.x; cell.x <= high.x; ++cell.x) {
      if (occupancy_.empty() || may_be_occupied(cell)) search_cell(cell, nearest);
    }
  }
}

template <bool WithBits>
std::uint32_t HashGrid::search(Vec3 query, float radius) const {
  if (!can_match(query, radius)) return no_hit;
  if (radius > largest_near_radius) {
    NearestSoFar nearest(query, radius);
    search_far(query, radius, nearest);
    return nearest.index();
  }
  NearestSoFar nearest(query, radius);
  const Cell centre = cell_of(query);
  const auto neighbour = [centre](std::uint32_t n) { return Cell{centre.x - 1 + n % 3, centre.z - 1 + n / 3}; };

  // The nine bits are gathered first, which spares nine branches that no CPU could predict.
  std::uint32_t wanted = 0;
  for (std::uint32_t n = 0; n < 9; ++n) wanted |= std::uint32_t{!WithBits || may_be_occupied(neighbour(n))} << n;
  for (; wanted != 0; wanted &= wanted - 1) {
    search_cell(neighbour(static_cast<std::uint32_t>(std::countr_zero(wanted))), nearest);
  }
  return nearest.index();
}

void HashGrid::nearest_within(StridedSpan<Vec3> queries, StridedSpan<float> radii, std::span<std::uint32_t> hits,
                              IndexRange range) const {
  for (std::size_t i = range.begin; i < range.end; ++i) {
    hits[i] = occupancy_.empty() ? search<false>(queries[i], radii[i]) : search<true>(queries[i], radii[i]);
  }
}

}  // namespace samples::bullets
