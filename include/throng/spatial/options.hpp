#pragma once

#include <throng/core/math.hpp>
#include <throng/core/strided_span.hpp>
#include <throng/spatial/hits.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace throng {

/// As a mask, or as layers, it matches all that have any.
inline constexpr std::uint32_t all_layers = 0xFFFF'FFFF;

/// One value for all points or queries, or a view of one for each, which must not outlive what it views.
template <class T>
class OneOrEach {
 public:
  /// The same for all.
  constexpr OneOrEach(T one) : one_(one) {}

  /// Anything that a `StridedSpan` can view.
  template <class Values>
    requires std::is_convertible_v<const Values&, StridedSpan<T>>
  constexpr OneOrEach(const Values& each) : each_(each), is_one_(false) {}

  /// Whether this is the one value `one`, rather than another or a view.
  [[nodiscard]] constexpr bool is(T one) const { return is_one_ && one_ == one; }

  /// The one value `count` times, or the view whatever its size. It must not outlive this object.
  [[nodiscard]] constexpr StridedSpan<T> repeated(std::size_t count) const {
    return is_one_ ? StridedSpan<T>(&one_, count, 0) : each_;
  }

 private:
  T one_{};
  StridedSpan<T> each_;
  bool is_one_ = true;
};

/// For `SpatialIndex::build`.
struct IndexOptions {
  /// Makes the points spheres. One whose radius is negative or not finite matches nothing.
  OneOrEach<float> radii = 0.0F;

  /// A point matches only the queries whose mask shares a bit with its layers.
  OneOrEach<std::uint32_t> layers = all_layers;

  /// Builds the tree now, on all threads, rather than in some later query. For static points and single queries.
  bool eager = false;
};

/// Which points a batch of queries can match.
struct PointFilters {
  /// Only points that have one of these bits in their layers.
  OneOrEach<std::uint32_t> mask = all_layers;

  /// The index of a point to pass over.
  OneOrEach<std::uint32_t> exclude = no_hit;

  /// For queries that are the index's own points, in their order: query i passes over point i.
  bool exclude_self = false;
};

/// Which points a single query can match.
struct PointFilter {
  /// As in `PointFilters`.
  std::uint32_t mask = all_layers;
  std::uint32_t exclude = no_hit;
};

/// Spheres that are at `origin + velocity * t`, for t from 0 to their duration.
struct Sweeps {
  /// Of equal size.
  StridedSpan<Vec3> origins;
  StridedSpan<Vec3> velocities;

  /// The spheres' own, which add to those of the points.
  OneOrEach<float> radii = 0.0F;

  /// The greatest t.
  OneOrEach<float> durations = unlimited;
};

}  // namespace throng
