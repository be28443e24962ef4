#pragma once

#include <throng/core/strided_span.hpp>
#include <throng/spatial/options.hpp>

#include "spatial/point_columns.hpp"

#include <cstddef>

namespace throng {
class Scheduler;
}

namespace throng::detail {

/// The points of an index that can match anything, in no fixed order.
struct PointSet {
  static constexpr std::size_t most_giants = 32;

  void assign(Scheduler& scheduler, StridedSpan<Vec3> positions, const BuildOptions& options);

  PointColumns points;

  /// A few points with radii far above the rest. Every query tests them, so that they do not set the size of cells.
  PointColumns giants;

  /// Among `points`.
  float largest_radius = 0;

  /// Counting those that can match nothing.
  std::size_t given_count = 0;
};

}  // namespace throng::detail
