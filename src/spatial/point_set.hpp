#pragma once

#include <throng/core/geometry.hpp>
#include <throng/core/strided_span.hpp>
#include <throng/spatial/options.hpp>

#include "spatial/point_columns.hpp"

#include <cstddef>

namespace throng {
class Scheduler;
}

namespace throng::detail {

/// No grid serves a larger radius, whose square could overflow and so reach everywhere.
inline constexpr float largest_grid_radius = 1e18F;

/// A radius, plus all that rounding and underflow can add to it along one axis.
inline float reach_of(float radius) { return radius <= 2 * largest_grid_radius ? radius * 1.001F + 1e-18F : unlimited; }

/// The points of an index that can match anything, in no fixed order.
struct PointSet {
  static constexpr std::size_t most_giants = 256;

  void assign(Scheduler& scheduler, StridedSpan<Vec3> positions, const IndexOptions& options);

  /// False only if a query, in a cube of this half side, matches nothing. Also false if its centre is not finite.
  [[nodiscard]] bool may_touch(const Vec3& centre, float extent) const {
    const float reach = reach_of(extent + largest_of_all);
    const auto overlaps = [&](int axis) {
      return centre[axis] - reach <= bounds.max[axis] && centre[axis] + reach >= bounds.min[axis];
    };
    return overlaps(0) && overlaps(1) && overlaps(2) && is_finite(centre);
  }

  PointColumns points;

  /// A few points with radii far above the rest. Every query tests them, so that they do not set the size of cells.
  PointColumns giants;

  /// Among `points`, and with the giants.
  float largest_radius = 0;
  float largest_of_all = 0;

  /// Of all the centres.
  Box bounds;

  /// Counting those that can match nothing.
  std::size_t given_count = 0;
};

}  // namespace throng::detail
