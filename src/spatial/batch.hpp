// The kinds of query. The planner sees only a `QueryBatch`; each kind's `search` is a SIMD kernel.
#pragma once

#include <throng/core/geometry.hpp>
#include <throng/core/strided_span.hpp>
#include <throng/jobs/options.hpp>

#include "spatial/point_set.hpp"

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <shared_mutex>
#include <span>

namespace throng::detail {

class Grid;
class ListStore;
struct Tree;

/// Where a kernel looks: in the grid if there is one, else in the tree if there is one, else at every point.
struct Place {
  const PointSet& set;
  const Grid* grid = nullptr;
  const Tree* tree = nullptr;

  /// Held shared while every point is scanned, since building the tree reorders them. Null if none is ever built.
  std::shared_mutex* order = nullptr;

  /// How many more points than usual a query may scan in the grid before it is left to the tree.
  std::size_t patience = 0;
};

/// Which points each query of a batch passes over.
struct Sieve {
  enum class Own : std::uint8_t { included, excluded, excluded_with_earlier };

  StridedSpan<std::uint32_t> masks;
  StridedSpan<std::uint32_t> excluded;

  /// What becomes of the point that has the query's own number.
  Own own = Own::included;

  /// False only if it passes over nothing.
  bool active = false;
};

struct QueryBatch {
  /// Probes come in blocks of at most this many, and `PointColumns::padding` more can be read past a block's end.
  static constexpr std::size_t max_probes = 256;

  QueryBatch(StridedSpan<Vec3> query_centres, StridedSpan<float> query_radii, const Sieve& query_sieve,
             std::size_t count)
      : centres(query_centres), radii(query_radii), sieve(query_sieve), wanted(count) {}
  virtual ~QueryBatch() = default;

  /// For each query, half the side of a cube around its centre that holds all it can touch. They may be in `buffer`.
  virtual const float* extents(IndexRange queries, float* buffer) const;

  /// Answers that the queries found nothing. `search` then writes only what they do find.
  virtual void clear(IndexRange queries) const = 0;

  /// Answers some queries on the calling thread. A probe is a query's centre and number.
  /// Outside a grid, the centres must be finite.
  /// A grid leaves those that it would be slow for: it moves them to the front, and the result is their count.
  [[nodiscard]] virtual std::size_t search(const Place& place, std::span<Located> probes) const = 0;

  /// How far a spherical query must reach to find `k` points, or infinity if its radius is too small.
  [[nodiscard]] float distance_to_find(const Place& place, const Located& probe, std::size_t k) const;

  [[nodiscard]] std::size_t size() const { return centres.size(); }
  [[nodiscard]] float extent(std::size_t query) const {
    float buffer = 0;
    return *extents({query, query + 1}, &buffer);
  }
  [[nodiscard]] Located probe(std::size_t query) const { return Located::at(centres[query], query); }

  StridedSpan<Vec3> centres;
  StridedSpan<float> radii;
  Sieve sieve;

  /// A spherical query can stop once it has its nearest so many points. 0 if all within its extent matter.
  std::size_t wanted;
};

struct NearestBatch final : QueryBatch {
  NearestBatch(StridedSpan<Vec3> queries, StridedSpan<float> query_radii, const Sieve& query_sieve,
               std::span<std::uint32_t> answers)
      : QueryBatch(queries, query_radii, query_sieve, 1), hits(answers) {}

  void clear(IndexRange queries) const override;
  [[nodiscard]] std::size_t search(const Place& place, std::span<Located> probes) const override;

  std::span<std::uint32_t> hits;
};

/// The `wanted` nearest points in a sphere or, if that is 0, all of them. With `boxes`, all in a box.
struct ListBatch final : QueryBatch {
  ListBatch(StridedSpan<Vec3> queries, StridedSpan<float> query_radii, const Sieve& query_sieve, std::size_t count,
            ListStore& answers, StridedSpan<Box> query_boxes = {})
      : QueryBatch(queries, query_radii, query_sieve, count), lists(answers), boxes(query_boxes) {}

  void clear(IndexRange queries) const override;
  [[nodiscard]] std::size_t search(const Place& place, std::span<Located> probes) const override;

  ListStore& lists;
  StridedSpan<Box> boxes;
};

/// The centres are the origins.
struct SweepBatch final : QueryBatch {
  SweepBatch(const Sweeps& sweeps, const Sieve& query_sieve, std::span<std::uint32_t> first_hits,
             std::span<float> first_times)
      : QueryBatch(sweeps.origins, sweeps.radii.repeated(sweeps.origins.size()), query_sieve, 0),
        velocities(sweeps.velocities),
        durations(sweeps.durations.repeated(size())),
        hits(first_hits),
        times(first_times) {}

  /// The added speed covers any that underflows. A NaN becomes infinite.
  static float extent(Vec3 velocity, float duration, float radius) {
    const float extent = (std::sqrt(length_squared(velocity)) + 1e-18F) * duration + radius;
    return extent < unlimited ? extent : unlimited;
  }

  const float* extents(IndexRange queries, float* buffer) const override;
  void clear(IndexRange queries) const override;
  [[nodiscard]] std::size_t search(const Place& place, std::span<Located> probes) const override;

  StridedSpan<Vec3> velocities;
  StridedSpan<float> durations;
  std::span<std::uint32_t> hits;

  /// May be empty.
  std::span<float> times;
};

}  // namespace throng::detail
