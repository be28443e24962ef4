// The SIMD kernels. Each answers one block of queries on the calling thread.
#pragma once

#include <throng/core/math.hpp>
#include <throng/spatial/index.hpp>

#include "spatial/point_columns.hpp"

#include <cstddef>
#include <cstdint>

namespace throng::detail {

class Grid;
struct ReachFilter;
struct Tree;

/// In place of a hit: the query still has to be answered.
inline constexpr std::uint32_t unanswered = no_hit - 1;

struct QueryBlock {
  /// Small enough that a block's queries and scratch stay in the first-level cache.
  static constexpr std::size_t max_size = 1024;

  const Vec3* points;
  const float* radii;
  std::uint32_t* hits;
  std::size_t size;
};

inline bool can_match(Vec3 query, float radius) { return radius >= 0 && is_finite(query); }

/// Leaves `unanswered` the queries that the grid would be slow for: those with a radius above its limit, and those
/// among crowded cells. Returns how many there are. `filter` may be null.
std::size_t search_grid(const Grid& grid, const ReachFilter* filter, const QueryBlock& block);

// These two answer only the queries that are `unanswered`.
void search_tree(const Tree& tree, const QueryBlock& block);
void search_every_point(const PointColumns& points, const QueryBlock& block);

}  // namespace throng::detail
