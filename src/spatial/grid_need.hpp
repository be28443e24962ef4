// What a batch needs of a grid. These are estimates from samples: they affect speed only, never an answer.
#pragma once

#include "spatial/batch.hpp"

#include <cmath>
#include <cstddef>

namespace throng::detail {

/// Where a sphere holds this many points on average, about nineteen in twenty hold as many as are wanted.
inline std::size_t enough_to_find(std::size_t wanted) {
  return wanted + static_cast<std::size_t>(1.6F * std::sqrt(static_cast<float>(wanted)) + 1.5F);
}

struct GridNeed {
  /// Of a batch that is not empty.
  static GridNeed of(const QueryBatch& batch);

  [[nodiscard]] bool is_met_by(const GridNeed& served) const {
    return wanted == served.wanted && served.extent >= sampled_extent && served.extent <= 1.5F * extent;
  }

  /// The radius for the grid: the extent, or less if most queries find what they want nearer. Infinite if no grid
  /// would help.
  [[nodiscard]] float radius(Scheduler& scheduler, const QueryBatch& batch, const Place& place) const;

  /// Covers nearly all the queries, but not a few giants among them.
  float extent = 0;

  /// The same, without a margin for what the sample missed.
  float sampled_extent = 0;

  /// As in `QueryBatch`.
  std::size_t wanted = 0;
};

}  // namespace throng::detail
