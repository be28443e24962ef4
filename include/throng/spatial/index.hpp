#pragma once

#include <throng/core/math.hpp>
#include <throng/core/strided_span.hpp>
#include <throng/spatial/hits.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace throng {

class Scheduler;

namespace detail {
class SearchStructures;
}

inline constexpr std::size_t max_indexed_points = 0x7FFF'0000;

/// Finds the points nearest to many queries at once. It picks its own structure from the data and the queries.
///
/// Every answer equals brute force exactly: distances are `distance_squared`, "within" is `<= radius * radius`, and a
/// tie goes to the lowest index. A point or query that is not finite matches nothing, nor does a negative or NaN
/// radius.
///
/// Each call uses all of the scheduler's threads and returns when it is done. Queries may come from many threads at
/// once, and from inside jobs and systems. Spans of unequal length are misuse.
class SpatialIndex {
 public:
  SpatialIndex();
  ~SpatialIndex();

  /// The old object is left empty.
  SpatialIndex(SpatialIndex&& other) noexcept;
  SpatialIndex& operator=(SpatialIndex&& other) noexcept;

  /// Replaces the points with a copy of these. Answers are indices into them. The first queries do the rest of the
  /// work, and later ones reuse it. Memory is kept, so rebuilding every frame does not allocate.
  void build(Scheduler& scheduler, StridedSpan<Vec3> points);

  [[nodiscard]] std::size_t size() const;

  /// Sets `hits[i]` to the point nearest to `queries[i]` within `radii[i]`, or to `no_hit`.
  void nearest_within(Scheduler& scheduler, StridedSpan<Vec3> queries, StridedSpan<float> radii,
                      std::span<std::uint32_t> hits) const;

  /// The same, with one radius for all.
  void nearest_within(Scheduler& scheduler, StridedSpan<Vec3> queries, float radius,
                      std::span<std::uint32_t> hits) const;

  /// Sets `hits[i]` to the point nearest to `queries[i]`, however far, or to `no_hit` if there is none.
  void nearest(Scheduler& scheduler, StridedSpan<Vec3> queries, std::span<std::uint32_t> hits) const;

 private:
  /// Null until the first `build`.
  std::unique_ptr<detail::SearchStructures> structures_;
};

}  // namespace throng
