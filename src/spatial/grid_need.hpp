// What a batch needs of a grid. These are estimates from samples: they affect speed only, never an answer.
#pragma once

#include "spatial/batch.hpp"

#include <cmath>
#include <cstddef>
#include <span>

namespace throng::detail {

/// Where a sphere holds this many points on average, about nineteen in twenty hold as many as are wanted.
inline std::size_t enough_to_find(std::size_t wanted) {
  return wanted + static_cast<std::size_t>(1.6F * std::sqrt(static_cast<float>(wanted)) + 1.5F);
}

/// All the queries of a batch, or some of them. Never none.
struct QueryClass {
  [[nodiscard]] std::size_t size() const { return some.empty() ? batch.size() : some.size(); }
  [[nodiscard]] Located probe(std::size_t i) const { return some.empty() ? batch.probe(i) : some[i]; }

  const QueryBatch& batch;
  std::span<const Located> some = {};
};

struct GridNeed {
  static GridNeed of(const QueryClass& queries);

  [[nodiscard]] bool is_met_by(const GridNeed& served) const {
    return wanted == served.wanted && served.extent >= sampled_extent && served.extent <= 1.5F * extent;
  }

  /// Whether the queries are of so different a size that a grid for the others is no good to them.
  [[nodiscard]] bool is_other_class_than(const GridNeed& other) const {
    return extent > 2 * other.extent || other.extent > 2 * extent;
  }

  /// The radius for the grid: the extent, or less if most queries find what they want nearer. Infinite if no grid
  /// would help. Each round samples other queries.
  [[nodiscard]] float radius(Scheduler& scheduler, const QueryClass& queries, const Place& place,
                             std::size_t round = 0) const;

  /// Covers nearly all the queries, but not a few giants among them.
  float extent = 0;

  /// The same, without a margin for what the sample missed.
  float sampled_extent = 0;

  /// As in `QueryBatch`.
  std::size_t wanted = 0;
};

/// Points move little between frames, so a sampled radius serves a few more builds, and is then averaged with the next.
class RecentRadius {
 public:
  /// `need.radius(…)`, now or not long ago.
  [[nodiscard]] float find(Scheduler& scheduler, const GridNeed& need, const QueryClass& queries, const Place& place);

  void forget() { rounds_ = 0; }

 private:
  GridNeed need_;
  float point_count_ = 0;
  float diagonal_ = 0;
  float radius_ = 0;
  int uses_left_ = 0;

  /// 0 if there is no radius to go by.
  std::size_t rounds_ = 0;
};

}  // namespace throng::detail
