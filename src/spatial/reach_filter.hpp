#pragma once

#include "spatial/cell_layout.hpp"
#include "spatial/point_columns.hpp"

#include <cstdint>

namespace throng::detail {

/// One bit for each cell, set if a query in that cell could reach a point. A single look-up then rejects most queries.
struct ReachFilter {
  void build(const PointColumns& points, const CellLayout& layout);

  CellKeys keys;

  /// Key k is bit k % 32 of word k / 32.
  Buffer<std::uint32_t> words;
};

}  // namespace throng::detail
