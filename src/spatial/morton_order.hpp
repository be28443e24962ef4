#pragma once

#include "spatial/point_columns.hpp"

#include <cstdint>
#include <span>

namespace throng {
class Scheduler;
}

namespace throng::detail {

/// An entry is a Morton code in its high half, and a point's place in its low half.
constexpr std::uint32_t code_of(std::uint64_t entry) { return static_cast<std::uint32_t>(entry >> 32U); }
constexpr std::uint32_t place_of(std::uint64_t entry) { return static_cast<std::uint32_t>(entry); }

/// Gives the entries new codes within the bounds of their own points, and sorts them by code, then by place.
/// They must be in order of place. If all the points are identical, nothing changes and the result is false.
bool sort_in_morton_order(Scheduler& scheduler, const PointColumns& points, std::span<std::uint64_t> entries,
                          std::span<std::uint64_t> spare);

}  // namespace throng::detail
