#include "spatial/morton_order.hpp"

#include <throng/core/geometry.hpp>
#include <throng/jobs/scheduler.hpp>

#include "jobs/distribute.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

namespace throng::detail {
namespace {

constexpr std::size_t batch_size = 8192;

/// Moves bit n of a 10-bit number to bit 3n.
std::uint32_t spread_bits(std::uint32_t bits) {
  bits = (bits | bits << 16U) & 0x0300'00FFU;
  bits = (bits | bits << 8U) & 0x0300'F00FU;
  bits = (bits | bits << 4U) & 0x030C'30C3U;
  return (bits | bits << 2U) & 0x0924'9249U;
}

Box bounds_of(Scheduler& scheduler, const PointColumns& points, std::span<const std::uint64_t> entries) {
  Box bounds;
  SpinLock lock;
  scheduler.run_parallel({.name = "bounds", .count = entries.size(), .batch = batch_size}, [&](IndexRange range) {
    Box part;
    for (std::size_t i = range.begin; i < range.end; ++i) part.add(points.point(place_of(entries[i])));
    const std::scoped_lock locked(lock);
    bounds.add(part);
  });
  return bounds;
}

void sort_entries(Scheduler& scheduler, std::span<std::uint64_t> entries, std::span<std::uint64_t> spare) {
  constexpr std::size_t worth_counting = 256;
  if (entries.size() < worth_counting) {
    std::ranges::sort(entries);
    return;
  }
  // An even number of passes ends in `entries`.
  ByteTallies tallies;
  for (std::size_t shift = 32; shift < 64; shift += 8) {
    const auto byte_of = [entries, shift](std::size_t i) { return static_cast<std::uint8_t>(entries[i] >> shift); };
    Distribution(scheduler, entries.size(), tallies.span(), byte_of)
        .move([entries, spare](std::size_t i, std::size_t place) { spare[place] = entries[i]; });
    std::swap(entries, spare);
  }
}

}  // namespace

bool sort_in_morton_order(Scheduler& scheduler, const PointColumns& points, std::span<std::uint64_t> entries,
                          std::span<std::uint64_t> spare) {
  // In doubles, because the difference of two floats can overflow a float, and its inverse can too.
  using Wide = glm::vec<3, double>;
  const Box bounds = bounds_of(scheduler, points, entries);
  const Wide low(bounds.min);
  const Wide extent = Wide(bounds.max) - low;
  const double longest = std::max({extent.x, extent.y, extent.z});
  if (longest == 0) return false;

  const double scale = 1023.5 / longest;
  scheduler.run_parallel({.name = "morton codes", .count = entries.size(), .batch = batch_size}, [&](IndexRange range) {
    for (std::uint64_t& entry : entries.subspan(range.begin, range.size())) {
      const glm::vec<3, std::uint32_t> cell((Wide(points.point(place_of(entry))) - low) * scale);
      const std::uint64_t code = spread_bits(cell.x) | spread_bits(cell.y) << 1U | spread_bits(cell.z) << 2U;
      entry = code << 32U | place_of(entry);
    }
  });
  sort_entries(scheduler, entries, spare);
  return true;
}

}  // namespace throng::detail
